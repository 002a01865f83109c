import io
import time
import zipfile

import pytest

from tests.net.harness import gaps
from tests.server import Reply, redirect

ENDLESS = "WITH RECURSIVE n(x) AS (VALUES (1) UNION ALL SELECT x + 1 FROM n) SELECT count(*) FROM n"


def test_who_is_answered(bench):
    def status(**headers):
        return bench.request("POST", "/api/query", {"sql": "SELECT 1"}, **headers)[0]

    assert status() == status(Origin=bench.url) == status(Origin="moz-extension://abc") == 200
    assert status(Host="localhost:9", Origin="http://localhost:9") == 200
    assert status(Authorization=None) == status(Authorization="Bearer wrong") == status(Authorization="é") == 401
    assert status(Host="rebound.test") == status(Host="127.0.0.1.rebound.test") == 403
    assert status(Origin="http://other.test") == status(Origin="null") == status(Origin="http://127.0.0.1:1") == 403
    assert bench.request("GET", f"/api/about?token={bench.token}", Authorization=None)[0] == 401
    assert "default-src 'self'" in bench.request("GET", "/")[1]["Content-Security-Policy"]


def test_the_token_lasts_until_it_is_renewed(serve, tmp_path):
    assert serve().token == serve().token != serve("--new-token").token
    assert (tmp_path / "config/squeal/workbench-token").stat().st_mode & 0o777 == 0o600


def test_sql_touches_no_file(bench, tmp_path):
    (tmp_path / "secret.sql").write_text("SELECT 'secret'")
    for sql in (
        "ATTACH 'new.db' AS new",
        "/* */ vacuum INTO 'new.db'",
        "OUTPUT 'new.db'",
        "INPUT 'secret.sql'",
        "DEFPROC p() INPUT 'secret.sql'; ENDPROC; p()",
        "EXPLAIN EXPLAIN PRAGMA temp_store_directory = '.'",
    ):
        assert "could read or write files" in bench.call("query", sql=sql)["error"]["message"], sql
    assert "not authorized" in bench.call("query", sql="SELECT load_extension('x')")["error"]["message"]
    assert bench.tables("query", sql="SELECT verdict FROM page WHERE url = 'file:///x'")["rows"] == [["refused"]]
    assert bench.call("check", url="./secret.sql")["state"] == "failed"
    assert not (tmp_path / "new.db").exists()


def test_queries(server, bench):
    server.pages["http://a.test/"] = "<title>A</title>"
    task = bench.call("query", sql="SELECT title, x'ff', 9e999 FROM page WHERE url = ?", parameters=["a.test"])
    assert (task["tables"][0]["rows"], task["tally"]["fetched"]) == ([["A", "ff", "inf"]], 1)

    bench.call("query", sql="LET n = 5")
    task = bench.call("query", sql="SELECT value AS v, '=1' AS f FROM json_each('[1,2,3,4,5,6]') WHERE value <= n")
    (table,) = bench.json("GET", f"tasks/{task['id']}?offset=3&limit=1")["tables"]
    assert (table["total"], table["rows"]) == (5, [[4, "=1"]])
    assert bench.request("GET", f"/api/tasks/{task['id']}/download")[2].startswith(b"v,f\n1,'=1\n")

    error = bench.call("query", sql="SELECT 1\nFROM pages")["error"]
    assert (error["kind"], error["line"], error["column"]) == ("ProgrammingError", 2, 6)


def test_a_plan_fetches_and_changes_nothing(server, bench):
    assert bench.tables("plan", sql="SELECT title FROM page WHERE url = 'a.test'")["rows"][0][-1] == "http://a.test/"
    assert bench.call("plan", sql="SELECT 1; CREATE TABLE t(x)")["state"] == "failed"
    assert "t" not in [name for name, *_ in bench.tables("schema")["tables"]]
    assert server.log == []


def test_an_error_in_a_plan_points_where_it_does_in_a_query(bench):
    errors = [bench.call(operation, sql="SELECT 1 FROM pages")["error"] for operation in ("plan", "query")]
    assert errors[0] == errors[1]
    assert errors[0]["column"] == 15


def test_an_open_transaction_does_not_keep_the_store_locked(bench, web):
    assert "rolled back" in bench.call("query", sql="BEGIN; CREATE TABLE t(x)")["notices"][0]
    web.execute("CREATE TABLE t(y)")


def test_an_unusable_page_gets_a_notice(bench):
    task = bench.call("query", sql="SELECT anchor FROM link WHERE source_url = 'a.test/absent'")
    assert task["notices"] == ["http://a.test/absent: HTTP 404 Not Found"]


def test_too_many_rows_make_a_partial_answer(bench):
    task = bench.json("POST", "query?limit=0", {"sql": ENDLESS.replace("count(*)", "x")})
    assert (task["tables"][0]["total"], len(task["partial"])) == (200_000, 1)


def start(bench, sql):
    return bench.json("POST", "query?wait_ms=0", {"sql": sql})


def test_tasks_do_not_block_each_other_and_can_be_cancelled(server, bench):
    server.pages |= {"http://slow.test/": Reply("late", wait=60), "http://a.test/": "<title>A</title>"}
    bench.call("query", sql="LET n = 5")
    slow = start(bench, "SELECT title FROM page WHERE url = 'slow.test'")
    while not server.requested:
        time.sleep(0.01)
    assert bench.tables("query", sql="SELECT title, n FROM page WHERE url = 'a.test'")["rows"] == [["A", 5]]
    assert bench.tables("crawl", url="a.test")["crawl"] == [["ok", 1]]
    assert len(bench.tables("views/sites")["sites"]) == 1
    listed = bench.json("GET", "tasks")["tasks"]
    assert [(task["operation"], task["state"]) for task in listed] == [
        ("crawl", "done"),
        ("query", "done"),
        ("query", "running"),
        ("query", "done"),
    ]
    assert listed[2]["tally"]["waiting"] == 1
    assert bench.json("DELETE", f"tasks/{slow['id']}")["state"] == "cancelled"


def test_queries_of_temporary_tables_take_turns_on_one_connection(server, bench):
    server.pages["http://slow.test/"] = Reply("late", wait=60)
    bench.call("query", sql="CREATE TEMP TABLE t AS SELECT 1 AS x; CREATE TABLE #u AS SELECT 2 AS y")
    start(bench, "SELECT title FROM page WHERE url = 'slow.test'")
    assert bench.tables("query", sql="SELECT x FROM t")["rows"] == [[1]]
    assert bench.tables("query", sql="SELECT y FROM #u")["rows"] == [[2]]
    slow, behind = start(bench, "SELECT title FROM t, page WHERE url = 'slow.test'"), start(bench, "DROP TABLE t")
    assert [bench.json("DELETE", f"tasks/{task['id']}")["state"] for task in (behind, slow)] == ["cancelled"] * 2
    assert bench.tables("query", sql="SELECT x FROM t")["rows"] == [[1]]


@pytest.mark.parametrize("kind", ["", "TEMP"])
def test_a_query_waits_for_the_program_that_writes_what_it_reads(server, bench, kind):
    server.pages["http://a.test/"] = Reply("<title>Late</title>", wait=1)
    start(bench, f"CREATE {kind} TABLE t AS SELECT title FROM page WHERE url = 'a.test'; LET n = 2")
    started = [start(bench, sql) for sql in ("SELECT title FROM t", "SELECT n")]
    assert [bench.json("GET", f"tasks/{task['id']}")["tables"][0]["rows"] for task in started] == [[["Late"]], [[2]]]


def test_no_password_is_listed_or_watched(bench):
    sql = "SELECT url FROM page WHERE url = 'http://me:secret@a.test/'"
    bench.call("query", sql=sql)
    bench.call("query", sql="SELECT ?", parameters=["http://me:secret@a.test/"])
    bench.call("similar", urls=["http://me:secret@a.test/"])
    assert "keeps no password" in bench.call("views/start_watch", name="w", sql=sql, key=["url"])["error"]["message"]
    listed = bench.request("GET", "/api/tasks")[2]
    assert (listed.count(b"me@a.test"), b"secret" in listed) == (3, False)


@pytest.mark.usefixtures("no_gc_pauses")
def test_tasks_side_by_side_keep_one_pace(server, serve):
    bench = serve("--delay", "0.2")
    tasks = [start(bench, f"SELECT status FROM page WHERE url IN ('a.test/{n}', 'a.test/{n}b')") for n in range(3)]
    assert [bench.json("GET", f"tasks/{task['id']}")["state"] for task in tasks] == ["done"] * 3
    assert min(gaps(server.log)) > 0.1


def test_the_deadline_leaves_an_answer_from_what_was_fetched(server, serve, web, tmp_path):
    server.pages |= {
        "http://a.test/": '<title>A</title><a href="/gone">x</a><a href="/slow">y</a>',
        "http://a.test/slow": Reply("late", wait=60),
    }
    (tmp_path / "marks.csv").write_text("url\nhttp://a.test/gone\nhttp://a.test/slow\n")
    web.import_bookmarks(tmp_path / "marks.csv")
    bench = serve("--deadline", "8")
    asked = {
        "query": {"sql": "SELECT url, verdict FROM page WHERE url IN ('a.test', 'a.test/slow') ORDER BY 1"},
        "crawl": {"url": "a.test"},
        "check": {"url": "a.test"},
        "check_bookmarks": {},
    }
    started = [bench.json("POST", f"{name}?wait_ms=0", arguments) for name, arguments in asked.items()]
    query, crawl, check, marks = done = [bench.json("GET", f"tasks/{task['id']}") for task in started]
    assert [task["error"] for task in done] == [None] * 4
    assert all("deadline" in " ".join(task["partial"] + task["notices"]) for task in done)
    assert query["tables"][0]["rows"] == [["http://a.test/", "ok"], ["http://a.test/slow", "skipped"]]
    assert crawl["tables"][0]["rows"] == [["ok", 1], ["gone", 1]]
    assert ["http://a.test/gone", "gone"] in [row[1:3] for row in check["tables"][0]["rows"]]
    assert ("http://a.test/gone", "gone") in [(row[0], row[3]) for row in marks["tables"][0]["rows"]]


def test_deadline(serve):
    assert "deadline of 0.3 s" in serve("--deadline", "0.3").call("query", sql=ENDLESS)["error"]["message"]


def test_views(server, bench):
    words = " ".join(f"word{n}" for n in range(100))
    server.pages |= {
        "http://a.test/": '<title>A</title><h1>Top</h1><a href="b">Bee</a> <a href="c">Sea</a> <a href="x">Dead</a>',
        "http://a.test/b": f'<title>B</title><p>{words}<a href="/">Home</a>',
        "http://a.test/c": f'<title>C</title><p>{words}<a href="/">Home</a>',
    }
    assert bench.tables("crawl", url="a.test")["crawl"] == [["ok", 3], ["gone", 1]]
    server.log.clear()
    page = bench.tables("views/page_links", url="A.test")
    assert [row[0] for row in page["links_in"]] == ["http://a.test/b", "http://a.test/c"]
    assert [row[2] for row in page["links_out"]] == ["ok", "ok", "gone"]
    assert bench.tables("views/page_outline", url="a.test")["outline"] == [[1, "Top"]]
    assert len(bench.tables("views/page_versions", url="a.test")["versions"]) == 1

    def site(part):
        return bench.tables("views/site_part", url="a.test/b", part=part)[part]

    assert [row[:3] for row in site("broken_links")] == [["http://a.test/", "Dead", "http://a.test/x"]]
    assert site("top_pages")[0][:2] == ["http://a.test/", "A"]
    assert [row[:2] for row in site("duplicates")] == [["http://a.test/b", "http://a.test/c"]]
    assert bench.tables("views/page", url="unseen.test")["page"] == []
    assert server.log == []
    assert [row[1:3] for row in bench.tables("check", url="a.test")["findings"]] == [["http://a.test/x", "gone"]]


def test_a_partial_check_of_bookmarks_gives_its_findings(serve, web, tmp_path):
    (tmp_path / "marks.csv").write_text("url\nhttp://a.test/\nhttp://b.test/\n")
    web.import_bookmarks(tmp_path / "marks.csv")
    task = serve("--max-fetches", "1").call("check_bookmarks")
    assert (task["state"], len(task["partial"])) == ("done", 1)
    assert [(table["name"], table["total"]) for table in task["tables"]] == [("findings", 2)]


def test_bad_requests(bench):
    for method, path, body, expected in (
        ("POST", "query", b"[", (400, "JSON object")),
        ("POST", "query", {}, (400, "sql is missing")),
        ("POST", "query", {"sql": 1}, (400, "sql must be str")),
        ("POST", "recommendations", {"owner": "\ud800"}, (400, "owner is not valid Unicode")),
        ("POST", "similar", {"urls": [1]}, (400, "urls must be list[str]")),
        ("POST", "query", {"sqll": ""}, (400, "did you mean sql")),
        ("POST", "querry", {}, (404, "did you mean query")),
        ("POST", "schema?limit=-1", {}, (400, "whole number")),
        ("GET", "tasks/0", None, (404, "no longer kept")),
    ):
        status, _, reply = bench.request(method, f"/api/{path}", body)
        assert (status, expected[1] in reply.decode()) == (expected[0], True), reply


def test_the_extension_can_be_downloaded(bench):
    assert "manifest.json" in zipfile.ZipFile(io.BytesIO(bench.request("GET", "/api/extension.zip")[2])).namelist()


@pytest.mark.parametrize("port", ["taken", "70000"])
def test_a_port_that_cannot_be_used(server, cli, port):
    status, _, err = cli("serve", "--port", server.port if port == "taken" else port)
    assert (status, "port" in err) == (2, True)


def test_a_pages_table_has_a_route(server, bench):
    server.pages["http://a.test/"] = "<table><tr><th>Town<th>People<tr><td>Alby<td>1,250</table>"
    assert bench.tables("table", url="a.test") == {"table": [["Alby", 1250]]}


@pytest.mark.parametrize(
    ("operation", "arguments"),
    [
        ("ask", {"question": "what do otters eat", "site": ["a.test"], "limit": 3}),
        ("similar", {"urls": ["a.test/otter"], "limit": 30, "by_host": False}),
        ("homepage", {"name": "Otter Trust"}),
        ("moved", {"url": "a.test/old/otter"}),
        ("extract", {"url": "a.test"}),
        ("views/page_links", {"url": "a.test/otter"}),
    ],
)
def test_the_sql_that_is_shown_gives_the_same_rows(server, bench, operation, arguments):
    names = {"otter": "Otter Trust", "seal": "Seal Watch", "whale": "Whale Club"}
    server.pages["http://a.test/"] = "<ul>" + "".join(f'<li><a href="/{at}">{name}</a>' for at, name in names.items())
    for path, name in names.items():
        server.pages[f"http://a.test/{path}"] = f"<title>{name}</title><h1>{name}</h1><p>The {path}s eat fish all day."
    server.pages["http://a.test/old/otter"] = redirect("http://a.test/otter", 301)
    bench.call("crawl", url="a.test")
    task = bench.call(operation, **arguments)
    shown = bench.json("GET", f"tasks/{task['id']}/table?sort={task['tables'][0]['columns'][0]}&order=desc")
    assert shown["rows"]
    assert bench.tables("query", sql=shown["sql"])["rows"] == shown["rows"]


def test_a_saved_query_keeps_no_password_and_replaces_none_unasked(bench):
    sql = "SELECT * FROM page WHERE url = 'http://me:secret@a.test/'"
    assert bench.tables("views/save_query", name="mine", text=sql) == {}
    assert "another query" in bench.call("views/save_query", name="mine", text="SELECT 1")["error"]["message"]
    assert [row[:2] for row in bench.tables("views/saved_queries")["saved"]] == [["mine", sql.replace(":secret", "")]]


@pytest.mark.parametrize(
    ("sql", "place"),
    [
        ("SELECT 1;\nMSELECT titel FROM page", (2, 9)),
        ("SELECT title FROM page WHERE url = 'a.test' AND n = 1", None),
        ("CREATE TABLE t(x); SELECT x FROM t", None),
        ("INSERT INTO nowhere VALUES (1)", (1, 13)),
        ("SELECT FROM", (1, 8)),
    ],
)
def test_mistakes_are_found_without_running_anything(server, bench, sql, place):
    bench.call("query", sql="LET n = 1")
    error = bench.call("views/check_program", sql=sql)["error"]
    assert (error and (error["line"], error["column"])) == place
    assert (server.log, bench.call("query", sql="CREATE TABLE t(x)")["error"]) == ([], None)
