import json
import re

import pytest

from tests.server import Reply

SQL = "SELECT title, status FROM page WHERE url = 'a.test'"


@pytest.fixture(autouse=True)
def site(server):
    server.pages["http://a.test/"] = "<title>Tea, hot</title>"


def test_rows_go_to_stdout_and_the_summary_to_stderr(cli):
    status, out, err = cli("query", SQL)
    assert (status, out) == (0, 'title,status\n"Tea, hot",200\n')
    assert re.fullmatch(r"1 row, 1 fetched, 0 reused, 0 failed, [\d.]+ s\n", err)
    assert cli("query", SQL)[2].startswith("1 row, 0 fetched, 1 reused")
    assert cli("query", SQL, "--quiet")[2] == ""


def test_options_work_before_and_after_the_command(cli):
    for arguments in (["--format", "json", "query", SQL], ["query", "--format", "json", SQL]):
        assert json.loads(cli(*arguments)[1]) == [{"title": "Tea, hot", "status": 200}]
    assert cli("--offline", "query", "SELECT 1 FROM page WHERE url = ?", "-p", "b.test")[0] == 3


def test_a_partial_answer_shows_its_rows_and_says_why(cli):
    status, out, err = cli("query", "SELECT verdict FROM page WHERE url = 'a.test'", "--max-fetches", "0")
    assert (status, out) == (3, "verdict\nskipped\n")
    assert "partial answer: 1 page skipped" in err
    status, _, err = cli("query", f"CREATE TABLE t AS {SQL}", "--max-fetches", "0")
    assert (status, "nothing was written" in err) == (3, True)


def test_a_dead_page_is_a_complete_answer(cli, server):
    server.pages["http://a.test/"] = Reply(status=410)
    assert cli("query", SQL)[:2] == (0, "title,status\n,410\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["query", "SELECT titel FROM page"], "SELECT titel FROM page\n         ^"),
        (["query", " "], "no statement"),
        (["query", SQL, "--max-ag", "1"], "did you mean --max-age?"),
        (["query", SQL, "--max-age", "soon"], "expected a duration"),
        (["qeury", SQL], "did you mean query?"),
        (["import", "missing.csv"], "missing.csv"),
    ],
)
def test_bad_input_exits_with_2(arguments, message, cli):
    status, out, err = cli(*arguments)
    assert (status, out) == (2, "")
    assert message in err


def test_import_then_join(cli, tmp_path):
    (tmp_path / "urls.csv").write_text("Old URL;Owner\r\nA.test;web team\r\n", encoding="utf-8-sig")
    assert "1 row into my_urls(old_url, owner)" in cli("import", "urls.csv")[2]
    assert cli("import", "urls.csv")[0] == 2
    assert cli("import", "urls.csv", "--append")[0] == 0
    assert cli("query", "SELECT count(title) AS n FROM my_urls JOIN page ON url = old_url")[1] == "n\n2\n"
    assert cli("import", "urls.csv", "--replace")[0] == 0
    assert cli("query", "SELECT count(*) AS n FROM my_urls")[1] == "n\n1\n"


def test_the_demo_uses_its_own_web_and_store(cli, server, tmp_path):
    status, out, _ = cli("demo")
    assert status == 0
    assert re.search(r"The curlew +http://shorebirds.test/curlew.html +gone", out)
    assert re.search(r"Clear bucket +http://shop.test/items/bucket.html .* 9.25", out)
    assert server.log == []
    assert not (tmp_path / "web.db").exists()


def test_a_transaction_that_is_left_open_is_rolled_back(cli):
    assert "rolled back" in cli("query", "CREATE TABLE t AS SELECT 1 AS n; BEGIN; DELETE FROM t")[2]
    assert cli("query", "SELECT n FROM t")[1] == "n\n1\n"


@pytest.mark.parametrize("format", ["csv", "tsv"])
def test_exact_turns_the_spreadsheet_guard_off(cli, tmp_path, format):
    sql = """SELECT '-32768 to +32767' AS "=range" """
    assert cli("query", sql, "--format", format)[1] == "'=range\n'-32768 to +32767\n"
    for arguments in (["--exact", "query", sql], ["query", sql, "--exact"]):
        assert cli(*arguments, "--format", format)[1] == "=range\n-32768 to +32767\n"
    cli("query", f"OUTPUT 'out.{format}'; {sql}", "--exact")
    assert (tmp_path / f"out.{format}").read_text() == "=range\n-32768 to +32767\n"


def test_exact_holds_for_other_commands_too(cli, server):
    server.pages["http://a.test/"] = "<title>@tea</title>Hot tea"
    cli("query", SQL)
    assert ",'@tea," in cli("search", "tea")[1]
    assert ",@tea," in cli("search", "tea", "--exact")[1]


def test_the_help_of_peer_says_that_its_commands_do_not_serve(cli, capsys):
    with pytest.raises(SystemExit):
        cli("peer", "--help")
    assert re.search(r"instead of serving:\s+COMMAND\s+key", capsys.readouterr().out)
