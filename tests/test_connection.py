import asyncio
import datetime
import subprocess
import sys
import threading

import pandas
import pytest

import squeal
from tests.server import Reply


def test_a_table_made_from_a_query_counts_its_rows(web, cli):
    two = "t AS VALUES (1), (2)"
    statements = [f"TABLE {two}", f"TABLE IF NOT EXISTS {two}", "OR REPLACE TABLE t AS SELECT 1", f"TEMP TABLE {two}"]
    assert [web.execute(f"CREATE {statement}").rowcount for statement in statements] == [2, -1, 1, 2]
    assert "(1 changed)" in cli("query", "CREATE TABLE u AS SELECT * FROM t")[2]


def test_cursor_follows_pep_249(web):
    cursor = web.cursor()
    cursor.execute("CREATE TABLE t (n)")
    assert (cursor.description, cursor.rowcount) == (None, -1)
    assert cursor.executemany("INSERT INTO t VALUES (?)", [(n,) for n in range(4)]).rowcount == 4
    cursor.execute("SELECT n FROM t WHERE n >= :low; SELECT 'next'", {"low": 0})
    assert [column[0] for column in cursor.description] == ["n"]
    assert (cursor.fetchone(), cursor.fetchmany(2), cursor.fetchall()) == ((0,), [(1,), (2,)], [(3,)])
    assert (cursor.fetchone(), cursor.nextset(), cursor.fetchall()) == (None, True, [("next",)])
    web.close()
    with pytest.raises(squeal.InterfaceError):
        cursor.execute("SELECT 1")


def test_the_constructors_of_pep_249_make_parameters(web):
    ticks = datetime.datetime(2026, 1, 2, 3, 4, 5, 600_000).timestamp()
    made = [squeal.Date(2026, 1, 2), squeal.Time(3, 4, 5), squeal.Timestamp(2026, 1, 2, 3, 4, 5)]
    assert [squeal.DateFromTicks(ticks), squeal.TimeFromTicks(ticks), squeal.TimestampFromTicks(ticks)] == made
    row = web.execute("SELECT ?, ?, ?, ?", [*made, squeal.Binary(b"\0\xff")]).fetchone()
    assert row == ("2026-01-02", "03:04:05", "2026-01-02 03:04:05", b"\0\xff")


def test_the_type_objects_of_pep_249_equal_declared_types(web):
    kinds = [squeal.STRING, squeal.BINARY, squeal.NUMBER, squeal.DATETIME, squeal.ROWID]
    web.execute("CREATE TABLE t (a text, b BLOB, c REAL, d timestamp)")
    assert [kinds.index(row[1]) for row in web.execute("DESCRIBE t")] == [0, 1, 2, 3]
    assert {kinds.index(row[1]) for row in web.execute("DESCRIBE page")} == {0, 2}
    assert web.execute("SELECT a FROM t").description == [("a", None, None, None, None, None, None)]
    assert None not in kinds


@pytest.mark.parametrize("method", ["fetchone", "fetchmany", "fetchall", "nextset"])
def test_a_closed_cursor_cannot_be_read(web, method):
    cursor = web.execute("SELECT 1; SELECT 2")
    cursor.close()
    with pytest.raises(squeal.InterfaceError):
        getattr(cursor, method)()


def test_parameters_stay_values(web):
    values = ["'); DROP TABLE t; --", datetime.date(2026, 1, 2), pandas.Series([3]).iloc[0], True, b"x"]
    assert web.execute("SELECT ?, ?, ?, ?, ?", values).fetchall() == [(values[0], "2026-01-02", 3, 1, b"x")]


def test_statements_commit_unless_a_transaction_was_begun(server, connect):
    server.pages["http://a.test/"] = "<title>A</title>"
    web = connect()
    web.execute("CREATE TABLE t (title)")
    for end, rows in ((web.rollback, []), (web.commit, [("A",)])):
        web.execute("BEGIN; INSERT INTO t SELECT title FROM page WHERE url = 'a.test'")
        end()
        assert connect().execute("SELECT * FROM t").fetchall() == rows


@pytest.mark.filterwarnings("ignore:pandas only supports")
def test_pandas_inside_a_running_loop(server, web):
    server.pages["http://a.test/"] = "<title>A</title>"

    async def notebook_cell():
        return pandas.read_sql("SELECT title, status FROM page WHERE url = ?", web, params=["a.test"])

    assert asyncio.run(notebook_cell()).to_dict("records") == [{"title": "A", "status": 200}]


def test_a_script_needs_no_main_guard_and_no_close(server, tmp_path):
    server.pages["/"] = "<title>Large</title>" + "<p>words" * 50_000
    (tmp_path / "script.py").write_text(
        f"import squeal\nprint('ran')\nweb = squeal.connect({str(tmp_path / 'web.db')!r})\n"
        f"print(web.execute('SELECT title FROM page WHERE url = ?', [{server.url!r}]).fetchall())"
    )
    done = subprocess.run([sys.executable, "-W", "error", tmp_path / "script.py"], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("ran\n[('Large',)]\n", "")


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT title FROM page WHERE url = 'a.test'",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n",
    ],
)
def test_cancel_stops_the_statement_and_not_the_connection(sql, server, web):
    server.pages["http://a.test/"] = Reply(wait=20)
    threading.Timer(0.5, web.cancel).start()
    with pytest.raises(squeal.Cancelled):
        web.execute(sql)
    assert web.execute("SELECT verdict FROM page WHERE url = 'b.test'").fetchall() == [("gone",)]


def test_executemany_is_all_or_nothing(web):
    web.execute("CREATE TABLE t (n UNIQUE)")
    with pytest.raises(squeal.IntegrityError):
        web.executemany("INSERT INTO t VALUES (?)", [(1,), (2,), (1,)])
    assert web.execute("SELECT * FROM t").fetchall() == []


def test_waiting_for_another_writer_can_be_cancelled_and_reading_does_not_wait(connect):
    holder, web = connect(), connect()
    web.execute("SELECT url_id('a.test')")
    holder.execute("BEGIN")
    assert web.execute("SELECT url(url_id('a.test'))").fetchall() == [("http://a.test/",)]
    threading.Timer(0.2, web.cancel).start()
    with pytest.raises(squeal.Cancelled):
        web.execute("CREATE TABLE t (n)")


def test_a_plan_follows_changes_in_an_attached_database(web):
    web.execute("ATTACH ':memory:' AS aux; CREATE TABLE aux.t AS SELECT 'a.test' AS u")
    sql = "SELECT t.* FROM aux.t JOIN page ON url = u"
    web.execute(sql)
    web.execute("ALTER TABLE aux.t ADD COLUMN n DEFAULT 1")
    assert web.execute(sql).fetchall() == [("a.test", 1)]


@pytest.mark.parametrize("method", ["similar", "homepage"])
def test_an_application_can_be_cancelled(server, web, method):
    server.pages["http://a.test/"] = '<a href="http://b.test/">Ada Byron</a>'
    web.execute("FETCH link(source_url = 'a.test')")
    listener = squeal.Listener()
    listener.fetching = lambda _: web.cancel()
    with pytest.raises(squeal.Cancelled):
        getattr(web, method)({"similar": "b.test", "homepage": "Ada Byron"}[method], listener=listener)


def test_settings_for_a_block_stay_with_one_connection(web):
    with web.using(max_age=0):
        web.execute("LET tolinks = 7")
        with web.sibling() as other:
            assert (web.settings.max_age, other.settings.max_age) == (0, None)
            assert other.execute("SELECT tolinks").fetchall() == [(7,)]
    assert (web.settings.max_age, web.settings.tolinks) == (None, 7)
