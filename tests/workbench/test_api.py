import io
import time
import zipfile

import pytest

from tests.server import Reply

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


def test_cancel(server, bench):
    server.pages["http://slow.test/"] = Reply("late", wait=60)
    slow = bench.json("POST", "query?wait_ms=0", {"sql": "SELECT title FROM page WHERE url = 'slow.test'"})
    behind = bench.json("POST", "query?wait_ms=0", {"sql": "CREATE TABLE t(x)"})
    while not server.requested:
        time.sleep(0.01)
    assert bench.json("GET", f"tasks/{slow['id']}?wait_ms=0")["tally"]["waiting"] == 1
    assert bench.tables("views/sites") == {"sites": []}, "views do not wait for a query"
    assert [bench.json("DELETE", f"tasks/{task['id']}")["state"] for task in (behind, slow)] == ["cancelled"] * 2
    assert bench.call("query", sql="CREATE TABLE t(x)")["state"] == "done"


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
    page = bench.tables("views/page", url="A.test")
    assert [row[0] for row in page["links_in"]] == ["http://a.test/b", "http://a.test/c"]
    assert [row[2] for row in page["links_out"]] == ["ok", "ok", "gone"]
    assert (page["outline"], len(page["versions"])) == ([[1, "Top"]], 1)
    site = bench.tables("views/site", url="a.test/b")
    assert [row[:3] for row in site["broken_links"]] == [["http://a.test/", "Dead", "http://a.test/x"]]
    assert site["top_pages"][0][:2] == ["http://a.test/", "A"]
    assert [row[:2] for row in site["duplicates"]] == [["http://a.test/b", "http://a.test/c"]]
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
