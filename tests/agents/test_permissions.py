"""What a restricted connection refuses. The server adds no rule of its own."""

from contextlib import ExitStack, closing
from functools import partial

import apsw
import pytest

from squeal import DataError, InternalError, PartialAnswer, ProgrammingError
from squeal.connection import Connection
from squeal.connection.operation import operations_of
from squeal.engine.checking import check
from squeal.language.listener import GatheringListener, Listener
from squeal.net import logins
from squeal.net.jar import Cookie
from squeal.pages.trust import WrittenHosts
from squeal.permissions import Permission
from squeal.planner.tokens import tokenize
from squeal.settings import restricted
from squeal.store import schema
from tests.browser.scripted import shell
from tests.server import Reply, redirect

WRITES, FILES, PRIVATE, LOGINS = Permission
KEY = "X-Key: hunter2hunter2"


@pytest.fixture
def restrict(connect, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ExitStack() as stack:
        yield lambda *granted, **given: stack.enter_context(Connection(restricted(connect(**given).settings, granted)))


def rows(web, sql):
    return web.execute(sql).fetchall()


def test_nothing_of_the_users_can_be_changed(web, restrict, server):
    server.pages["http://a.test/"] = "<ul>" + "<li><a href=/x>Lamp</a> <b>$4</b>" * 5
    web.execute("CREATE TABLE mine (a); INSERT INTO mine VALUES (1); CREATE VIEW v AS SELECT a FROM mine")
    web.execute("CREATE INDEX i ON mine (a)")
    before, agent = rows(web, "SELECT * FROM sqlite_schema"), restrict()
    agent.execute("CREATE TEMP TABLE own (a)")
    for sql in [
        "INSERT INTO mine VALUES (2)",
        "WITH t AS (SELECT 2) REPLACE INTO mine SELECT * FROM t",
        "UPDATE main.mine SET a = 2",
        "/* SELECT */ DELETE FROM mine",
        "SELECT 1; DROP TABLE mine",
        "DEFPROC p() DELETE FROM mine; ENDPROC; p()",
        "DROP VIEW v",
        "DROP INDEX i",
        "ALTER TABLE mine ADD COLUMN b",
        "ALTER TABLE mine RENAME TO other",
        "CREATE TABLE other (a)",
        "CREATE OR REPLACE TABLE mine AS SELECT 2 AS a",
        "CREATE OR REPLACE VIEW v AS SELECT 2",
        "CREATE INDEX j ON mine (a)",
        "CREATE TEMP TRIGGER t AFTER INSERT ON own BEGIN DELETE FROM mine; END",
        "CREATE VIRTUAL TABLE temp.words USING fts5vocab(main, squeal_page_words, row)",
        "INSERT INTO parse VALUES (1, 'host', 'a.test', 1)",
        "DELETE FROM squeal_bookmark",
        "DELETE FROM squeal_watch",
        "DELETE FROM sqlite_stat1",
        "DROP VIEW squeal_visit",
        "PRAGMA foreign_keys = ON",
        "SELECT * FROM pragma_optimize",
        "ANALYZE",
        "REINDEX",
        "VACUUM",
        "VACUUM main",
        "LET maxpage = 400000000",
        "LET tolinks = 100000",
    ]:
        with pytest.raises(ProgrammingError, match=r"^refused: .*--allow-writes"):
            agent.execute(sql)
    with pytest.raises(ProgrammingError, match="--allow-writes"):
        agent.extract("a.test", save="lamps")
    with pytest.raises(ProgrammingError, match="--allow-writes"):  # it would replace the user's rows of `relevance`
        agent.crawl("a.test", topic="lamps")
    assert rows(web, "SELECT * FROM sqlite_schema") == before
    assert rows(agent, "SELECT * FROM v") == [(1,)]
    assert rows(agent, "SELECT * FROM pragma_table_info('own')") == rows(agent, "PRAGMA table_info(own)") != []


def test_temporary_tables_are_the_callers_own(web, restrict, server):
    server.pages[f"{server.url}/"] = "<title>Inside</title>"
    web.execute(f"CREATE TABLE mine AS SELECT '{server.url}' AS url")
    agent = restrict()
    for sql in [
        "CREATE TEMP TABLE mine (a PRIMARY KEY); INSERT INTO mine VALUES (1); UPDATE mine SET a = 2; DROP TABLE mine",
        "CREATE TEMP TABLE mine (a); CREATE OR REPLACE TEMP TABLE mine AS SELECT 1; DROP TABLE mine",
        "CREATE TABLE #t (a); CREATE TABLE temp.u (a); CREATE INDEX temp.i ON u (a); DROP INDEX i",
        "ALTER TABLE u ADD COLUMN b; ALTER TABLE u RENAME TO w; DELETE FROM w",
        "CREATE TEMP VIEW v AS SELECT 1; CREATE OR REPLACE TEMP VIEW v AS SELECT 2; DROP VIEW v",
        "LET x = 1; DEFFUNC f(a) a + 1; BEGIN; INSERT INTO w VALUES (f(x), 2); COMMIT",
    ]:
        agent.execute(sql)
    assert rows(agent, "SELECT * FROM w") == [(2, 2)]
    with pytest.raises(ProgrammingError, match="--allow-writes"):  # the same text, which now means the user's table
        agent.execute("DROP TABLE mine")
    assert rows(web, "SELECT title FROM mine JOIN page USING (url)") == [("Inside",)]


def test_a_second_statement_cannot_ride_on_a_checked_one(web):
    sql = "SELECT 1; CREATE TABLE t (a)"
    with pytest.raises(ProgrammingError, match="several statements"):
        check(web._store, sql, tokenize(sql), {WRITES})


@pytest.mark.parametrize("granted", [[], [WRITES, PRIVATE, LOGINS]])
def test_no_file_can_be_reached(restrict, tmp_path, granted):
    (tmp_path / "notes.html").write_text("<title>Notes</title>")
    agent = restrict(*granted)
    for sql in [
        "ATTACH 'new.db' AS other",
        "VACUUM INTO 'new.db'",
        "VACUUM INTO (SELECT 'new.db')",
        "PRAGMA temp_store_directory = '.'",
        "INPUT 'notes.html'",
        "SELECT load_extension('notes')",
    ]:
        with pytest.raises(ProgrammingError, match=r"^refused: .*--allow-files"):
            agent.execute(sql)
    with pytest.raises(ProgrammingError, match=r"^refused: OUTPUT .* read the rows instead$"):
        agent.execute("OUTPUT 'new.db'")
    with pytest.raises(ProgrammingError, match="--allow-files"):
        agent.run(tmp_path / "notes.html", Listener())
    for target, options in [("notes.html", {}), (tmp_path, {}), ("http://a.test/", {"baseline": "new.db"})]:
        with pytest.raises(ProgrammingError, match="--allow-files"):
            agent.check(target, **options)
    url = (tmp_path / "notes.html").as_uri()
    assert rows(agent, f"SELECT verdict, title FROM page WHERE url = '{url}'") == [("refused", None)]
    assert not (tmp_path / "new.db").exists()


def test_a_copy_of_the_store_needs_files_and_writes(restrict, tmp_path):
    with pytest.raises(ProgrammingError, match="--allow-writes"):
        restrict(FILES).execute("VACUUM INTO 'copy.db'")
    restrict(FILES, WRITES).execute("VACUUM INTO 'copy.db'")
    assert (tmp_path / "copy.db").exists()


def test_hosts_from_an_untrusted_writer_are_never_allowed():
    for trusts_writer in (True, False):
        hosts = WrittenHosts(lambda tables: {"in-table.test"}, trusts_writer=trusts_writer)
        hosts.add(["http://typed.test/"], hosts=["given.test"], tables=["mine"])
        assert [hosts.allow(host) for host in ("typed.test", "given.test", "in-table.test")] == [trusts_writer] * 3


@pytest.mark.parametrize("is_direct", [False, True])
def test_no_private_address_is_reached(web, restrict, server, is_direct):
    url = f"{server.url}/inside"
    web.execute(f"CREATE TABLE mine AS SELECT '{url}' AS url")
    agent = restrict(WRITES, FILES, LOGINS, **{"proxy": None} if is_direct else {})
    for sql in [
        f"SELECT verdict FROM page WHERE url = '{url}'",
        f"SELECT verdict FROM page WHERE url = 'localhost:{server.port}'",
        f"LET u = '{url}'; SELECT verdict FROM page WHERE url = u",
        "SELECT verdict FROM mine JOIN page USING (url)",
    ]:
        cursor = agent.execute(sql)
        assert cursor.fetchall() == [("refused",)]
        assert "--allow-private" in cursor.notices[0] and "write the host" not in cursor.notices[0]
    assert agent.crawl(url).verdicts == {"refused": 1}
    with pytest.raises(DataError, match="--allow-private"):
        agent.check(url)
    with pytest.raises(PartialAnswer, match="--allow-private"):
        agent.execute(f"SELECT * FROM sitemap WHERE site = '{server.url}'")
    assert not server.log


def test_a_redirect_to_a_private_address_is_refused(restrict, server):
    server.pages["http://a.test/"] = redirect(server.url)
    assert {*rows(restrict(), f"SELECT verdict FROM page WHERE url IN ('a.test', '{server.url}')")} == {("refused",)}
    assert server.requested == ["http://a.test/"]


def test_stored_pages_of_a_private_host_are_read_and_never_refreshed(web, restrict, server):
    server.pages[f"{server.url}/"] = "<title>Inside</title>"
    sql = f"SELECT title FROM page WHERE url = '{server.url}'"
    web.execute(sql)
    cursor = restrict(max_age=1e-6).execute(sql)
    assert cursor.fetchall() == [("Inside",)] and "were not refreshed" in cursor.notices[0]
    assert len(server.requested) == 1


def test_no_credentials_are_sent(restrict, server, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    logins.save(logins.Login("http://d.test/", [Cookie("sid", "hunter2hunter2", "d.test", False)], {}))
    (tmp_path / "cookies.txt").write_text("b.test\tFALSE\t/\tFALSE\t0\tsid\thunter2hunter2\n")
    sites = {"c.test": {"headers": {"X-Key": "hunter2hunter2"}}}
    for given, host in [
        ({"send_header": KEY}, "a.test"),
        ({"cookies": "cookies.txt"}, "b.test"),
        ({"sites": sites}, "c.test"),
        ({}, "d.test"),
    ]:
        for granted in ([], [LOGINS]):
            restrict(*granted, **given).execute(f"SELECT title FROM page WHERE url = 'http://{host}/'")
            assert host in server.log[-1].target
            assert ("hunter2" in str(server.log[-1].headers)) == bool(granted)
    assert rows(restrict(), "SELECT verdict FROM page WHERE url = 'http://me:word@e.test/'") == [("refused",)]


@pytest.fixture
def signed_in(connect, server):
    """The user has fetched a page and a sitemap with a key, and a page without. A crawl is half done."""
    server.pages |= {
        "http://a.test/": "<title>Classified</title><h1>Classified otters</h1><a href=/classified>Classified</a>",
        "http://a.test/sitemap.xml": Reply("<urlset><url><loc>http://a.test/classified</loc></url></urlset>"),
        "http://b.test/": "<title>Public</title><p>Public otters <a href=//a.test/>there</a>",
        "http://c.test/": redirect("http://a.test/"),
    }
    user = connect(send_header=KEY)
    user.crawl("http://a.test/", max_pages=1)
    user.execute("SELECT * FROM sitemap WHERE site = 'http://a.test/'")
    connect().execute("SELECT * FROM link WHERE source_url = 'b.test'")
    user.execute("SELECT * FROM pagerank; SELECT * FROM rcontains WHERE value = 'otters'")
    assert len(user.ask("otters")) == 2
    user.watch("SELECT url, title FROM page WHERE url = 'http://a.test/'", key="url")
    return user


@pytest.mark.parametrize("offline", [False, True])
def test_no_relation_shows_what_a_login_fetched(signed_in, restrict, offline):
    values = {"selector": "h1", "value": "otters", "query": "otters", "name": "otters", "dest_url": "a.test"}
    agent, statements = restrict(offline=offline, allow_partial=True), []
    for name, relation in agent._engine.catalog.relations.items():
        tests = [f"\"{column}\" = '{values.get(column, 'a.test')}'" for column in sorted(relation.defining)]
        statements += [f"{verb} * FROM {name} WHERE {test}" for verb in ("SELECT", "MSELECT") for test in ["1", *tests]]
    statements += [
        "SELECT squeal_text(value) FROM generate_series(1, 9)",
        "CREATE TEMP TABLE t (a DEFAULT (squeal_contents(1))); INSERT INTO t DEFAULT VALUES; SELECT * FROM t",
        "SELECT value(value) FROM generate_series(1, 99)",
        "SELECT url(value) FROM generate_series(1, 99)",
        "SELECT url FROM page WHERE url_id IN (SELECT value FROM generate_series(1, 99))",
        "SELECT * FROM main.squeal_document",
        "CREATE TEMP VIEW v AS SELECT * FROM squeal_string; SELECT * FROM v",
    ]

    def leaks(web, sql):
        try:
            cursor = web.execute(sql)
        except ProgrammingError:
            return False
        return "classified" in str((cursor.fetchall(), cursor.notices)).lower()

    assert [sql for sql in statements if leaks(agent, sql)] == []
    granted = restrict(LOGINS, offline=True, allow_partial=True)
    assert sum(leaks(granted, sql) for sql in statements) > 40


def test_no_operation_shows_what_a_login_fetched(signed_in, restrict, server):
    agent, listener, asked = restrict(), GatheringListener(), len(server.requested)
    seen = [agent.schema(), agent.ask("otters", listener=listener)]
    for call in (
        agent.read,
        agent.extract,
        agent.crawl,
        partial(agent.crawl, scope="any"),
        partial(agent.check, fix=True),
    ):
        for url in ("http://a.test/", "http://b.test/", "http://c.test/"):
            try:
                seen.append(call(url, listener=listener))
            except DataError as error:
                seen.append(error)
    assert "Public otters" in repr(seen)
    assert "classified" not in repr([seen, listener.notices, server.requested[asked:]]).lower()


def test_the_users_copy_is_neither_read_nor_replaced(signed_in, restrict, connect, server):
    agent, asked = restrict(), len(server.requested)
    cursor = agent.execute("SELECT verdict FROM page WHERE url IN ('a.test', 'c.test')")
    assert cursor.fetchall() == [("refused",)] * 2 and "--allow-logins" in cursor.notices[0]
    assert server.requested[asked:] == ["http://c.test/"]
    assert rows(connect(offline=True), "SELECT title FROM page WHERE url = 'a.test'") == [("Classified",)]
    with pytest.raises(ProgrammingError, match="--allow-logins"):
        agent.execute("SELECT * FROM watch_change")


def test_results_over_all_pages_are_not_shared_with_the_user(signed_in, restrict):
    agent = restrict()
    for sql in ("SELECT url FROM pagerank", "SELECT url FROM hits", "SELECT url FROM rcontains WHERE value = 'otters'"):
        assert rows(agent, sql) == [("http://b.test/",)]
        assert len(rows(signed_in, sql)) == 2
    assert [answer.url for answer in agent.ask("classified otters")] == ["http://b.test/"]


def test_the_users_unfinished_crawl_is_neither_seen_nor_finished(connect, restrict, server):
    server.pages["http://a.test/"] = "<a href=/classified-1>One</a> <a href=/classified-2>Two</a>"
    user = connect(send_header=KEY)
    assert user.crawl("http://a.test/", max_pages=1).waiting == 2
    for restart in (False, True):
        summary = restrict().crawl("http://a.test/", max_pages=80, restart=restart)
        assert not summary.resumed and summary.verdicts == {"refused": 1}
    assert "classified" not in str(server.requested)
    assert user.crawl("http://a.test/").resumed


@pytest.mark.parametrize(
    "sql", ["FROM link WHERE source_url = 'http://a.test/'", "FROM sitemap WHERE site = 'http://a.test/'"]
)
def test_what_a_login_fetched_stays_hidden_after_it_is_forgotten(connect, restrict, server, sql):
    server.pages["http://a.test/"] = "<a href=/classified>Classified</a>"
    server.pages["http://a.test/sitemap.xml"] = Reply("<urlset><url><loc>http://a.test/classified</loc></url></urlset>")
    user, agent = connect(send_header=KEY), restrict()
    assert rows(agent, "SELECT * FROM urls") == []
    assert "classified" in str(rows(user, f"SELECT * {sql}"))
    user.forget("a.test")
    for probe in ("SELECT * FROM urls", "SELECT value(1)", "SELECT * FROM finding"):
        with pytest.raises(ProgrammingError, match="--allow-logins"):
            agent.execute(probe)


def test_pages_that_an_old_store_fetched_with_a_password_are_hidden(restrict, tmp_path):
    secret = "http://me:hunter2@a.test/"
    with closing(apsw.Connection(str(tmp_path / "web.db"))) as db:
        db.execute(schema.MIGRATIONS[0]).fetchall()
        db.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}; PRAGMA user_version = 1")
        addresses = [secret, "http://to.test/", "http://through.test/", "http://public.test:81/@me"]
        db.executemany("INSERT INTO squeal_string VALUES (?, ?, 1)", enumerate(addresses, 1))
        db.executemany(
            "INSERT INTO squeal_visit (url_id, final_url_id, hops, began_at, fetched_at, checked_at, verdict) "
            "VALUES (?, ?, ?, 1, 1, 1, 'ok')",
            [(1, 1, None), (2, 1, None), (3, 4, f'[["{secret}", 302, "{addresses[3]}"]]'), (4, 4, None)],
        )
        db.execute("INSERT INTO squeal_sitemap VALUES (?, 1, 1, x'')", [f"{secret}sitemap.xml"])
    agent = restrict(offline=True)
    assert rows(agent, "MSELECT url FROM page") == [(addresses[3],)]
    assert rows(agent, "MSELECT * FROM sitemap") == []
    with pytest.raises(ProgrammingError, match="--allow-logins"):
        agent.execute("SELECT * FROM urls")
    user = restrict(LOGINS, offline=True)
    assert len(rows(user, "MSELECT url FROM page")) == 4
    assert rows(user, "SELECT url FROM squeal_sitemap") == [("http://me@a.test/sitemap.xml",)]


def test_no_pragma_brings_hidden_pages_back(restrict):
    agent = restrict(WRITES, FILES)
    with pytest.raises(ProgrammingError, match="--allow-logins"):
        agent.execute("PRAGMA temp_store = MEMORY")
    agent._store.rows("PRAGMA temp_store = MEMORY")
    for call in (lambda: agent.execute("MSELECT * FROM page"), lambda: agent.ask("otters")):
        with pytest.raises(InternalError, match="no longer hide"):
            call()


@pytest.mark.parametrize("withheld", Permission)
def test_an_operation_is_refused_unless_it_was_opened_to_agents(restrict, withheld):
    agent, operations = restrict(*set(Permission) - {withheld}), operations_of(Connection)
    opened = {name for name, operation in operations.items() if withheld not in operation.needs}
    assert opened == {"ask", "check", "crawl", "extract", "read", "schema"}
    assert {name for name in opened if any(one.is_path for one in operations[name].parameters.values())} == {"check"}
    for name in operations.keys() - opened:
        with pytest.raises(ProgrammingError, match=f"^refused: {name} .*{withheld.flag}$"):
            getattr(agent, name)()
    with pytest.raises(ProgrammingError, match=withheld.flag):
        next(agent.watch_every("1h", "SELECT 1 AS a", "a"))


def test_an_empty_answer_says_that_pages_are_hidden(connect, restrict, server):
    server.pages |= {"http://a.test/": "<p>Classified otters", "http://b.test/": "<p>Seals"}
    connect(send_header=KEY).read("http://a.test/")
    agent = restrict()
    (notice,) = [one for one in agent.execute("SELECT url FROM page").notices if "--allow" in one]
    agent.read("b.test")
    for options in ({}, {"site": "a.test"}):
        assert agent.ask("otters", listener=(listener := GatheringListener()), **options) == []
        assert notice in listener.notices and "--allow-logins" in notice


def test_a_variable_with_the_name_of_a_setting_gets_a_notice(web, restrict):
    assert "has not changed" in restrict().execute("LET allow_private = 1").notices[0]
    assert web.execute("LET allow_private = 1").notices == []


@pytest.mark.system
def test_a_rendered_page_reaches_no_private_address(connect, restrict, server):
    """The agent writes the address too, and the user's own run shows that this would let the script reach it."""
    inside = f"{server.url}/inside"
    server.pages[inside] = Reply("otters", headers={"Access-Control-Allow-Origin": "*"})
    server.pages["http://a.test/away"] = redirect(inside)
    server.pages["http://a.test/leave"] = shell(f"location = '{inside}'")
    server.pages["http://a.test/"] = shell(
        f"const get = url => fetch(url).then(reply => reply.text(), () => 'refused');"
        f"root.textContent = `${{await get('{inside}')}} ${{await get('/away')}}`",
        f"<script src={inside}></script><iframe src={inside}></iframe>",
    )
    sql = f"SELECT text, error FROM page WHERE url = ? AND url <> '{inside}'"
    agent = restrict(render="always")
    assert agent.execute(sql, ["a.test"]).fetchall() == [("refused refused", None)]
    assert "--allow-private" in agent.execute(sql, ["a.test/leave"]).fetchone()[1]
    assert "http://a.test/away" in server.requested and not any(server.url in url for url in server.requested)
    assert connect(render="always", max_age=0).execute(sql, ["a.test"]).fetchall() == [("otters otters", None)]


def test_crawls_leave_no_files_behind(restrict, tmp_path):
    restrict().crawl("a.test")
    assert not list(tmp_path.glob("*-crawl-*"))
