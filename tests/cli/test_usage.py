"""What the command says to a mistaken call, and how it ends in a pipe."""

import os
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("extract a.test --all-page", "--all-pages"),
        ("extract a.test --output a.csv", "> FILE"),
        ("extract a.test -o a.csv", "> FILE"),
        ("extract a.test b.test", "See squeal extract --help"),
        ("store prune --nothing", "See squeal store prune --help"),
        ("check . --baseline links.json", "--update-baseline"),
    ],
)
def test_a_mistake_leads_to_the_commands_own_flags(cli, words, advice):
    status, _, err = cli(*words.split())
    assert status == 2 and advice in err


def test_the_usage_has_the_commands_arguments_and_leaves_the_settings_for_later(cli, capsys):
    with pytest.raises(SystemExit):
        cli("extract", "--help")
    usage, rest = capsys.readouterr().out.split("\n\n", 1)
    assert "--all-pages" in usage and "URL" in usage
    assert all(flag not in usage and flag in rest for flag in ("--db", "--send-header", "--no-offline"))


@pytest.mark.parametrize("with_stderr", [False, True])
@pytest.mark.parametrize(
    ("words", "status"),
    [
        (["check", "http://a.test/", "--format", "github"], 1),
        (["audit", "a.test"], 1),
        (["query", "SELECT title FROM page WHERE url IN ('a.test', 'a.test/b')", "--max-fetches", "1"], 3),
        (["query", "SELECT 1"], 0),
    ],
)
def test_a_reader_that_leaves_early_does_not_change_the_status(cli, server, words, status, with_stderr):
    server.pages["http://a.test/"] = "<title>A</title><a href=gone>Gone</a>"
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe:
        errors = pipe if with_stderr else subprocess.PIPE
        done = subprocess.run([sys.executable, "-m", "squeal", *words], stdout=pipe, stderr=errors, text=True)
    assert done.returncode == status
    assert "Error" not in (done.stderr or "")
