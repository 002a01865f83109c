"""The manual's references come from the code, and its examples run. UPDATE_GOLDEN=1 rewrites the references."""

import inspect
import os
import re
import shlex
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

from squeal import results
from squeal.apps import RELATIONS
from squeal.cli.demo.server import serving
from squeal.language.reference import STATEMENTS
from squeal.relations.functions import functions
from squeal.settings import Settings
from squeal.ui.routes import OPERATIONS
from tests.release.surface import commands, own_arguments
from tests.server import Reply

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def table(heading, rows):
    lines = [heading, ["---"] * len(heading), *rows]
    return "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines)


def relation_section(relation):
    rows = [
        [
            f"`{column.name}`" + "\\*" * (column.name in relation.defining),
            column.type.split()[0].lower(),
            column.meaning,
        ]
        for column in relation.columns
    ]
    return f"## {relation.name}\n\n{relation.meaning}\n\n{table(['column', 'type', 'meaning'], rows)}"


def operation_row(name, operation):
    listed = [f"`{one.name}`" if one.is_required else f"[`{one.name}`]" for one in operation.parameters.values()]
    return [f"`{name}`", ", ".join(listed), "yes" if operation.fetches else "no"]


def result_row(name):
    kind = getattr(results, name)
    computed = [key for key, value in vars(kind).items() if isinstance(value, property)]
    keys = dict.fromkeys([*getattr(kind, "_fields", ()), *inspect.get_annotations(kind), *computed])
    return [f"`{name}`", ", ".join(f"`{key}`" for key in keys)]


def command_section(name, parser):
    actions = sorted(own_arguments(parser), key=lambda action: bool(action.option_strings))
    rows = [[f"`{spelling(action)}`", meaning(action)] for action in actions]
    return f"## squeal {name}\n\n{parser.description}\n" + f"\n{table(['argument', 'meaning'], rows)}" * bool(rows)


def spelling(action):
    value = "" if action.nargs == 0 else action.metavar or action.dest.upper()
    return f"{', '.join(action.option_strings)} {value}".strip() + "..." * (action.nargs in ("+", "*"))


def meaning(action):
    choices = f"one of {', '.join(action.choices)}" if action.choices and not action.metavar else None
    return "; ".join(filter(None, [(action.help or "") % vars(action), choices]))


REFERENCES = {
    "commands": "\n".join(command_section(*item) for item in commands().items()),
    "results": table(["type", "attributes"], [result_row(name) for name in results.__all__]),
    "operations": table(["operation", "arguments", "fetches"], [operation_row(*item) for item in OPERATIONS.items()]),
    "tables": "\n".join(map(relation_section, RELATIONS)),
    "functions": table(["function", "gives"], [[f"`{f.usage}`", f.meaning] for f in functions(None) if f.meaning]),
    "statements": table(["statement", "meaning"], [[f"`{usage}`", meaning] for usage, meaning in STATEMENTS.items()]),
    "settings": table(
        ["setting", "default", "meaning"],
        [[f"`{s.name.replace('_', '-')}`", s.metadata["shown"], s.metadata["meaning"]] for s in fields(Settings)],
    ),
}


def blocks(name, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / name).read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_references_are_current(page):
    text = page.read_text()
    current = re.sub(
        r"<!-- (\w+) -->\n.*?<!-- end -->",
        lambda found: f"<!-- {found[1]} -->\n\n{REFERENCES[found[1]]}\n<!-- end -->",
        text,
        flags=re.DOTALL,
    )
    if os.environ.get("UPDATE_GOLDEN"):
        page.write_text(current)
    assert page.read_text() == current


def test_the_links_of_the_manual_lead_somewhere(connect):
    result = connect(offline=True, allow_partial=True).check(PAGES, generator="none")
    assert [(one.source, one.link) for one in result.failures if one.link != "http://HOST:PORT"] == []


@pytest.mark.parametrize("name", ["tutorial.md", "extracting.md", "queries.md", "internals.md"])
def test_sql_examples_give_rows_on_the_demo_web(name, connect):
    with serving() as proxy:
        web = connect(proxy=proxy)
        for sql in blocks(name, "sql"):
            assert web.execute(sql).fetchall() or sql.startswith("FETCH"), sql


def test_the_tutorial_runs_in_the_demo_shell():
    program = "".join(blocks("tutorial.md", "sql"))
    done = subprocess.run(
        [sys.executable, "-m", "squeal", "demo", "--shell"], input=program.encode(), capture_output=True
    )
    assert (done.returncode, b"reports/kelp-survey.html" in done.stdout) == (0, True)


def test_the_commands_of_the_tutorial_run(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    commands = [line[2:].partition(" > ")[0] for line in "".join(blocks("tutorial.md", "console")).splitlines()]
    answers = [cli(*shlex.split(command)[1:]) for command in commands]
    assert [status for status, _, _ in answers] == [0] * len(commands)
    assert ("Dip net" in answers[3][1], "crabs.html" in answers[5][1]) == (True, True)


def run_python(code, proxy, tmp_path):
    settings = {"SQUEAL_PROXY": proxy, "SQUEAL_DB": str(tmp_path / "web.db"), "SQUEAL_DELAY": "0"}
    done = subprocess.run([sys.executable, "-c", code], env=os.environ | settings, cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode(), done.stderr.decode()


def test_the_python_example(tmp_path):
    with serving() as proxy:
        out, _ = run_python(blocks("python.md", "python")[0] + "print(frame.text[0])", proxy, tmp_path)
    assert "field guide http://tides.test/guide\n" in out
    assert out.endswith("North Cove\n")


def test_the_examples_of_extracting(tmp_path, cli):
    commands = [line[2:].partition(" > ")[0] for line in "".join(blocks("extracting.md", "console")).splitlines()]
    with serving() as proxy:
        out, _ = run_python(blocks("extracting.md", "python")[0], proxy, tmp_path)
        answers = [cli(*shlex.split(command)[1:], "--proxy", proxy) for command in commands]
    assert out.endswith("8 ('North Cove', 'Saturday', '06:10', 0.4)\nShore crabs\n[('Dip net', '310')]\n")
    assert [(status, rows.count("\n")) for status, rows, _ in answers] == [(0, 9), (0, 4), (0, 2), (0, 5)]


def test_the_plug_in_example(server, tmp_path):
    (tmp_path / "squeal_extras.py").write_text(blocks("python.md", "python")[1])
    installed = tmp_path / "squeal_extras-1.dist-info"
    installed.mkdir()
    (installed / "METADATA").write_text("Name: squeal-extras\nVersion: 1\n")
    entries = blocks("python.md", "toml")[0].replace("project.entry-points.", "").replace('"', "")
    (installed / "entry_points.txt").write_text(entries + "broken = no_such_module:Thing\n")
    server.pages["http://a.test/"] = '<link rel="alternate" type="application/rss+xml" href="/rss">'
    server.pages["http://library.test/find"] = Reply('[{"url": "http://a.test/", "title": "A"}]')
    sql = "SELECT helper, feed_url FROM rcontains JOIN feed USING (url) WHERE value = 'otters'"
    code = f"import squeal; print(squeal.connect(helpers='library').execute({sql!r}).fetchall())"
    out, err = run_python(code, server.url, tmp_path)
    assert out == "[('library', 'http://a.test/rss')]\n"
    assert "no_such_module:Thing is left out" in err
