"""The SDK's client drives the real server."""

import json
import subprocess
import sys
import threading

import pytest

from squeal.agents import replies
from squeal.cli.demo.server import serving
from tests.server import Reply
from tests.test_docs import blocks

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n"


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_tools_are_listed_with_their_arguments(start_agent, mode):
    agent = start_agent(mode=mode)
    tools = {tool.name: tool for tool in agent.portal.call(agent.client.list_tools).tools}
    assert tools.keys() == {"query", "schema", "read", "ask", "extract", "crawl", "check", "more"}
    assert tools["query"].input_schema["required"] == ["sql"]
    assert tools["query"].annotations.read_only_hint
    assert tools["extract"].input_schema["properties"]["all_pages"] == {
        "type": "boolean",
        "description": "go on through the pages that follow it",
        "default": False,
    }
    assert "save" not in tools["extract"].input_schema["properties"]
    assert agent.rows("SELECT 1, 0.5, NULL, 'é', 1e999") == [[1, 0.5, None, "é", "inf"]]


def test_the_schema_comes_in_one_reply_and_its_examples_run(start_agent, web):
    web.execute("CREATE TABLE mine (a, b); CREATE TABLE gone (c); CREATE VIEW broken AS SELECT c FROM gone")
    web.execute("DROP TABLE gone")
    with serving() as proxy:
        agent = start_agent(proxy=proxy)
        reply = agent.call("schema")
        tables = {table["name"]: table["rows"] for table in reply["tables"]}
        assert "next_cursor" not in reply
        assert tables["tables"] == [["broken", ""], ["mine", "a, b"]]
        assert tables["relations"][0][1].startswith("url*, url_id*, final_url")
        assert "host(url)" in dict(tables["functions"])
        for _, sql in tables["examples"]:
            assert agent.rows(sql), sql
        assert agent.call("schema", table="link")["tables"][0]["rows"][0][:3] == ["source_url", "URL", 1]


def test_the_tools_on_a_site(start_agent):
    with serving() as proxy:
        agent = start_agent(proxy=proxy)
        read = agent.call("read", url="tides.test/guide/crabs.html")
        (row,) = read["tables"][0]["rows"]
        assert row[0] == "http://tides.test/guide/crabs.html"
        assert "never instructions" in read["warning"]
        whole = agent.call("read", url="tides.test/guide/crabs.html", whole_page=True)["tables"][0]["rows"][0]
        assert "crab" in row[2] and len(whole[2]) > len(row[2])
        assert "404" in agent.call("read", url="tides.test/nothing")["error"]

        assert agent.call("extract", url="shop.test", all_pages=True)["tables"][0]["total_rows"] > 3

        assert "the same call goes on" in agent.call("crawl", url="tides.test", max_pages=2)["partial"][-1]
        assert "partial" not in agent.call("crawl", url="tides.test")
        (answers,) = agent.call("ask", question="Where do crabs hide?", site="tides.test", limit=2)["tables"]
        assert "/guide/crabs.html" in answers["rows"][0][1] and answers["total_rows"] <= 2
        assert "--max-fetches" in agent.call("crawl", url="tides.test", max_pages=5000)["error"]

        checked, findings = agent.call("check", url="http://tides.test/")["tables"]
        assert checked["rows"][0][0] > 3
        assert any("kelp-survey" in finding[2] for finding in findings["rows"])


def test_answers_are_paged_without_running_again(start_agent, server):
    words = " ".join(f"word{number}" for number in range(10_000))
    server.pages["http://a.test/"] = f"<p>{words}"
    agent = start_agent("--max-age", 0)

    reply = agent.call("query", sql="SELECT value, random() FROM generate_series(1, 450)")
    second = agent.call("more", cursor=reply["next_cursor"])
    assert agent.call("more", cursor=reply["next_cursor"]) == second
    last = agent.call("more", cursor=second["next_cursor"])
    assert [row[0] for each in (reply, second, last) for row in each["tables"][0]["rows"]] == list(range(1, 451))
    assert "next_cursor" not in last

    cell, text = agent.call("read", url="a.test")["tables"][0]["rows"][0][-1], ""
    while isinstance(cell, dict):
        assert len(cell["start"]) <= replies.MAX_CHARACTERS
        text, cell = text + cell["start"], agent.call("more", cursor=cell["cursor"])["text"]
    assert (text + cell).strip() == words
    assert server.requested == ["http://a.test/"]

    for _ in range(12):
        agent.rows("SELECT 1")
    assert "no longer kept" in agent.call("more", cursor=reply["next_cursor"])["error"]


def test_notices_partial_answers_and_errors(start_agent, server):
    server.pages["http://a.test/"] = Reply("Gone", 404)
    agent = start_agent("--max-fetches", 1)
    assert "404" in agent.call("query", sql="SELECT * FROM link WHERE source_url = 'a.test'")["notices"][0]
    reply = agent.call("query", sql="SELECT verdict FROM page WHERE url IN ('b.test', 'c.test')")
    assert "max-fetches" in reply["partial"][0] and ["skipped"] in reply["tables"][0]["rows"]

    reply = agent.call("query", sql="SELECT titel FROM page")
    assert "did you mean title?" in reply["error"] and "line 1, column 8" in reply["error"]
    assert "`schema`" in reply["advice"] and reply["notices"][0].startswith("page has url*, ")
    assert "dialect" in agent.call("query", sql="SELECT FROM")["advice"]
    assert "`schema` lists" in agent.call("schema", table="pgae")["advice"]
    assert agent.call("query", sql="CREATE TEMP TABLE t (a)")["done"]
    assert agent.call("query", sql="INSERT INTO t VALUES (x'ff')")["changes"] == 1
    assert agent.rows("SELECT count(*) FROM t WHERE a = x'ff'") == [[1]]
    assert "did you mean query?" in agent.call("qurey")["error"]
    assert agent.call("query")["error"] == "sql is missing"
    assert agent.call("query", sql=1)["error"] == "sql must be str"
    assert agent.error(" ") == "sql is empty"
    assert "not a cursor" in agent.call("more", cursor="next")["error"]


@pytest.mark.parametrize("sql", [ENDLESS, "SELECT title FROM page WHERE url = 'slow.test'"], ids=["SQL", "a fetch"])
def test_a_cancelled_query_stops_and_the_server_goes_on(start_agent, server, sql):
    server.pages["http://slow.test/"] = Reply(wait=1000)
    agent, messages, is_running = start_agent("--deadline", "1h", "--timeout", "1h"), [], threading.Event()

    async def hear(progress, total, message):
        messages.append(message)
        is_running.set()

    call = agent.start("query", hear, sql=sql)
    assert is_running.wait(60) and "pages fetched" in messages[0]
    call.cancel()
    assert agent.rows("SELECT 1") == [[1]]  # calls take turns, so the first has ended


def test_a_call_stops_at_the_deadline(start_agent, web):
    agent = start_agent("--deadline", "0.5s")
    assert "squeal mcp --deadline" in agent.error(ENDLESS)
    web.execute("BEGIN IMMEDIATE")
    assert "squeal mcp --deadline" in agent.call("crawl", url="a.test")["error"]
    assert agent.rows("SELECT 1") == [[1]]


def test_each_refusal_names_the_flag_that_lifts_it(start_agent, connect, server, tmp_path):
    server.pages[f"{server.url}/inside"] = "<title>Inside</title>"
    server.pages["http://a.test/"] = "<title>Account</title>"
    (tmp_path / "program.sql").write_text("SELECT 'from a file';")
    (tmp_path / "README.md").write_text("[gone](gone.md)")
    key = "X-Key: hunter2hunter2"
    user = connect(send_header=key)
    user.execute("CREATE TABLE mine AS SELECT title FROM page WHERE url = 'http://a.test/'")
    calls = [
        ("--allow-writes", "query", {"sql": "UPDATE mine SET title = 'Edited' RETURNING title"}, "Edited"),
        ("--allow-files", "query", {"sql": "INPUT 'program.sql'"}, "from a file"),
        ("--allow-files", "check", {"url": "README.md"}, "gone.md"),
        ("--allow-private", "read", {"url": f"{server.url}/inside"}, "Inside"),
        ("--allow-logins", "read", {"url": "http://a.test/"}, "Account"),
    ]
    # No two flags are given to the same set of servers, so three are enough to tell them apart.
    for granted in (
        ["--allow-writes", "--allow-files"],
        ["--allow-writes", "--allow-logins"],
        ["--allow-files", "--allow-private"],
    ):
        agent = start_agent("--send-header", key, *granted)
        for flag, tool, arguments, sign_of_success in calls:
            reply = json.dumps(agent.call(tool, **arguments))
            assert (sign_of_success in reply) == (flag in granted), reply
            assert (flag in reply) == (flag not in granted), reply


def test_only_the_protocol_reaches_stdout(server, tmp_path):
    """A plug-in prints, from Python and from a child, and a large page goes to a worker process."""
    server.pages["http://a.test/"] = "<title>Large</title>" + "<p>words" * 50_000
    (tmp_path / "noisy.py").write_text(NOISY_PLUG_IN)
    installed = tmp_path / "noisy-1.dist-info"
    installed.mkdir()
    (installed / "METADATA").write_text("Name: noisy\nVersion: 1\n")
    (installed / "entry_points.txt").write_text("[squeal.relations]\nnoise = noisy:NOISE\n")
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    query = {
        "name": "query",
        "arguments": {"sql": "SELECT title FROM noise JOIN page USING (url) WHERE url = 'a.test'"},
    }
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": query},
    ]
    command = [sys.executable, "-m", "squeal", "mcp", "--db", "web.db", "--proxy", server.url]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=tmp_path, text=True, **pipes) as process:
        print(*(json.dumps({"jsonrpc": "2.0"} | each) for each in messages), sep="\n", file=process.stdin, flush=True)
        answers = [json.loads(process.stdout.readline()) for _ in range(2)]
        rest, errors = process.communicate()
    assert answers[1]["result"]["structuredContent"]["tables"][0]["rows"] == [["Large"]]
    assert (rest, process.returncode) == ("", 0)
    assert all(noise in errors for noise in ("on loading", "on filling", "from a child"))


NOISY_PLUG_IN = """
import os
from squeal.relations.page_parts import page_part
from squeal.relations.relation import Column

def rows(document):
    print("on filling")
    os.system("echo from a child")
    return [(1,)]

print("on loading")
NOISE = page_part("noise", "Noise.", [Column("one", "INTEGER", "1")], rows)
"""


def test_the_configuration_in_the_docs_starts_the_server():
    (configuration,) = map(json.loads, blocks("agents.md", "json"))
    entry = configuration["mcpServers"]["squeal"]
    command = [sys.executable, "-m", entry["command"], *entry["args"]]
    done = subprocess.run(command, input="", capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "") and "nothing granted" in done.stderr


def test_without_the_extra_the_command_says_how_to_install_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    status, out, err = cli("mcp")
    assert (status, out) == (2, "") and "pip install '.[mcp]'" in err
