"""An operation is declared once, and the command, the route and the reference follow from that."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import pytest

import squeal
from squeal.cli.app import make_parser
from squeal.connection import Connection
from squeal.connection.arguments import PathLike
from squeal.connection.operation import Arg, Operation, operations_of
from squeal.ui.routes import OPERATIONS, Route

ROOT = Path(__file__).parents[2]

RECORD = """
from typing import NamedTuple


class LargePage(NamedTuple):
    url: str
    bytes: int


"""

METHOD = '''
    @operation(route=True, fetches=False)
    def largest(self, limit: Annotated[int, Arg("pages to show", least=1, short="-n")] = 10) -> list[LargePage]:
        """List the largest stored pages."""
        rows = self.execute("MSELECT url, bytes FROM page ORDER BY bytes DESC LIMIT ?", [limit])
        return [LargePage(*row) for row in rows]
'''

LINE = '    "largest": ("Connection.largest", "list the largest stored pages"),\n'

USE = """
from contextlib import nullcontext

import squeal
from squeal.cli import main
from squeal.ui.replies import task_json
from squeal.ui.routes import OPERATIONS
from tests.test_docs import REFERENCES

with squeal.connect() as web:
    print(web.largest(1))
    task = OPERATIONS["largest"].task({"limit": 1})
    task.run(lambda: nullcontext(web))
    print(task_json(task, 0, 10, 100)["tables"])
print(main(["largest", "-n", "1"]), main(["largest", "-n", "0"]))
print(REFERENCES["commands"], REFERENCES["operations"])
"""


def python(code, path=None):
    paths = os.pathsep.join([str(path), os.environ["PYTHONPATH"]] if path else [os.environ["PYTHONPATH"]])
    environment = os.environ | {"PYTHONPATH": paths}
    done = subprocess.run([sys.executable, "-c", code], env=environment, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_method_and_one_line_make_a_command_a_route_and_their_references(cli, server, tmp_path):
    server.pages |= {"http://a.test/": "small", "http://b.test/": "the largest"}
    cli("query", "SELECT bytes FROM page WHERE url IN ('a.test', 'b.test')")
    copy = shutil.copytree(Path(squeal.__file__).parent, tmp_path / "src/squeal")
    methods, commands = copy / "connection/analysis.py", copy / "cli/app.py"
    methods.write_text(methods.read_text().replace("class Analysis", RECORD + "class Analysis") + METHOD)
    commands.write_text(commands.read_text().replace('    "demo":', LINE + '    "demo":'))

    out = python(USE, copy.parent)
    assert "[LargePage(url='http://b.test/', bytes=11)]" in out
    assert "[{'name': 'largest', 'columns': ['url', 'bytes'], 'total': 1, 'rows': [['http://b.test/', 11]]}]" in out
    assert "url,bytes\nhttp://b.test/,11\n0 2\n" in out
    assert "## squeal largest\n\nList the largest stored pages.\n" in out
    assert "| `largest` | [`limit`] | no |" in out


def test_operations_can_be_inspected_without_a_front_end():
    code = """
import sys, squeal
from squeal.connection.operation import operations_of
operations = operations_of(squeal.Connection)
assert all(one.summary and one.parameters is not None for one in operations.values())
limit = operations["similar"].parameters["limit"]
print(limit.kind, limit.default, limit.arg.least, {"argparse", "aiohttp", "numpy"} & set(sys.modules))
"""
    assert python(code) == "<class 'int'> 10 1 set()\n"


def test_the_list_of_commands_loads_none_of_them():
    code = "import sys, squeal.cli.app as app; app.make_parser(['--help']); print('squeal.connection' in sys.modules)"
    assert python(code) == "False\n"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda web: web.prune(0), "keep must be a whole number of 1 or more, not 0"),
        (lambda web: web.rank(limit=1.5), "limit must be a whole number of 1 or more, not 1.5"),
        (lambda web: web.rank("hub"), "no such method: hub (did you mean hubs?)"),
        (lambda web: web.export("a.gexf", by="host"), "no such by: host; there are page, site"),
    ],
)
def test_a_method_checks_what_it_declares(call, message, web):
    with pytest.raises(squeal.ProgrammingError) as raised:
        call(web)
    assert message in str(raised.value)


def test_a_route_takes_no_path():
    def report(self, title: str = "", plot: Annotated[PathLike | None, Arg("a file")] = None) -> None: ...

    with pytest.raises(squeal.ProgrammingError, match="no such argument: plot"):
        Route.of(Operation(report)).task({"title": "x", "plot": "x.svg"})
    declared = operations_of(Connection)
    for name in ("check", "export", "export_bookmarks", "import_table", "import_archive", "study_crawlers"):
        with pytest.raises(TypeError, match="needs a path"):
            Route.of(declared[name])
    assert not [one for route in OPERATIONS.values() for one in route.parameters.values() if one.is_path]
    assert not {"prune", "forget", "approve_peers", "browser_profiles"} & set(OPERATIONS)


def test_an_empty_answer_has_its_columns(cli):
    assert cli("rank")[:2] == (0, "rank,url,score\n")


def test_replace_and_append_exclude_each_other(cli):
    status, _, err = cli("import", "a.csv", "--replace", "--append")
    assert (status, "not allowed with" in err) == (2, True)


@pytest.mark.parametrize("group", ["bookmarks", "store", "study", "peer", "cluster"])
def test_the_help_of_a_group_lists_its_commands_before_the_settings(group, capsys):
    with pytest.raises(SystemExit):
        make_parser([group]).parse_args([group, "--help"])
    text = capsys.readouterr().out
    heading = "instead of serving" if group == "peer" else "commands"
    assert text.index(f"\n{heading}:") < text.index("\nsettings:")
