import sqlite3
from contextlib import closing

import pytest

import squeal
from squeal.store import schema


def make_sqlite(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: path.write_text("url,title\n" * 100), "not a Squeal store"),
        (lambda path: make_sqlite(path, "CREATE TABLE accounts (x)"), "not a Squeal store"),
        (lambda path: (squeal.connect(path).close(), make_sqlite(path, "PRAGMA user_version = 999")), "newer release"),
    ],
)
def test_other_files_are_refused_untouched(make, message, tmp_path):
    make(tmp_path / "file")
    before = (tmp_path / "file").read_bytes()
    with pytest.raises(squeal.OperationalError, match=message):
        squeal.connect(tmp_path / "file")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("file", before)]


def test_a_folder_is_not_a_store(tmp_path):
    with pytest.raises(squeal.OperationalError, match="cannot be opened"):
        squeal.connect(tmp_path)


def test_migrations_run_once_and_all_or_nothing(connect, monkeypatch):
    connect().execute("CREATE TABLE mine AS SELECT 1 AS n")
    released = list(schema.MIGRATIONS)
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, "CREATE TABLE squeal_new (x); this is not SQL"])
    with pytest.raises(Exception, match="syntax error"):
        connect()
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, "CREATE TABLE squeal_new (x)"])
    for _ in range(2):
        assert connect().execute("SELECT n, (SELECT count(*) FROM squeal_new) FROM mine").fetchall() == [(1, 0)]


def test_a_users_table_keeps_its_name_when_a_relation_takes_it(connect, tmp_path):
    connect().close()
    make_sqlite(tmp_path / "web.db", "CREATE TABLE resource (mine); INSERT INTO resource VALUES (1)")
    web = connect()
    web.execute("INSERT INTO resource SELECT status FROM page WHERE url = 'a.test'")
    assert web.execute("SELECT mine FROM resource").fetchall() == [(1,), (404,)]


@pytest.mark.parametrize("analysed", [False, True])
def test_backlinks_are_looked_up_in_every_group_of_documents(server, web, analysed):
    server.pages |= {
        f"http://a.test/{n}": f"{n}" + "".join(f'<a href="/to/{m}">x</a>' for m in range(99)) for n in range(3)
    }
    for n in range(3):
        web.execute("FETCH link(source_url = ?)", [f"a.test/{n}"])
        web._store.rows("UPDATE sqlite_sequence SET seq = seq + 5000 WHERE name = 'squeal_document'")
    if analysed:
        web.execute("ANALYZE")
    assert web.execute("MSELECT count(*) FROM link WHERE dest_url = 'a.test/to/7'").fetchall() == [(3,)]
    ((*_, plan),) = web._store.rows("EXPLAIN QUERY PLAN SELECT * FROM squeal_link WHERE dest_id = 7")
    assert plan.startswith("SEARCH squeal_link USING INDEX squeal_link_by_dest")
