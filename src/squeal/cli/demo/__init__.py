"""`squeal demo`: run a tour against a small bundled web, in a store that is thrown away afterwards."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from contextlib import chdir
from functools import partial
from itertools import count
from pathlib import Path
from typing import Annotated

import platformdirs

from squeal.cli.app import main
from squeal.cli.command import Run, command
from squeal.cli.demo.server import serving
from squeal.cli.programs import run_shell
from squeal.cli.report import Report
from squeal.connection import Connection
from squeal.connection.operation import Arg
from squeal.settings import Settings
from squeal.temporary import temporary_folder
from squeal.wording import counted

_MIN_CONFIDENCE = 0.7  # the store has no old copy of the survey to compare the new page with

_NOTES = """\
# Field notes

- [Kelp survey](http://marinelab.test/kelp-survey.html)
- [Shore guide](http://tides.test/guide)
"""
_NEXT = """
Go on with these sites, or with a real one:

    squeal demo -- serve      the workbench; paste shop.test into it
    squeal demo --shell       the SQL shell
    squeal extract URL        the list on a page of your own"""

_COMMAND = Arg(
    "after --, a command to run on that web; its store lasts, in your cache folder", "COMMAND", positional=True
)


@command()
def demo(
    run: Run,
    words: Annotated[Sequence[str], _COMMAND] = (),
    shell: Annotated[bool, Arg("explore that web in the SQL shell, instead of the tour")] = False,
) -> int | None:
    """Take a tour of a bundled web, or try any command on it. It needs no network."""
    if words:
        store = platformdirs.user_cache_path("squeal", appauthor=False) / "demo.db"
        with serving() as proxy:
            return main(["--db", str(store), "--proxy", proxy, "--delay", "0", "--helpers", "local", *words])
    run.report.format = run.report.format or "table"
    with temporary_folder() as folder, serving() as proxy:
        # The user's own settings could stop the tour, or send it elsewhere.
        settings = Settings(db=folder / "demo.db", proxy=proxy, delay=0, helpers=("local",), model="none")
        with Connection(settings) as web:
            if shell:
                return run_shell(web, run.report)
            _tour(web, run.report, folder)
    return None


def _tour(web: Connection, report: Report, folder: Path) -> None:
    stops = Path(__file__).with_name("tour.sql").read_text(encoding="utf-8").split("\n\n")
    print("A tour of five small sites, served on this machine. Nothing leaves it.")
    numbers = count(1)
    for caption, typed, work in [
        (
            "A shop's listing, through all its pages. Squeal finds the list, its fields and its pager.",
            "squeal extract shop.test --all-pages",
            partial(web.extract, "shop.test", all_pages=True),
        ),
        (
            "A page's main table, with numbers as numbers.",
            "squeal table tides.test/pools/low-water.html",
            partial(web.table, "tides.test/pools/low-water.html"),
        ),
    ]:
        _introduce(next(numbers), caption, typed, report)
        found = work(listener=report)
        report.table(found.columns, found.rows)
        report.summarize()
    for stop in stops:
        caption, _, sql = stop.strip().partition("\n")
        _introduce(next(numbers), caption.removeprefix("-- "), sql, report)
        web.run(sql, report)
        report.summarize()
    _show_repair(next(numbers), web, report, folder)
    print(_NEXT)


def _introduce(number: int, caption: str, typed: str, report: Report) -> None:
    print(f"\n{number}. {caption}\n\n{textwrap.indent(typed, '    ')}\n", flush=True)
    report.reset()


def _show_repair(number: int, web: Connection, report: Report, folder: Path) -> None:
    typed = f"squeal check notes.md --fix --write --min-confidence {_MIN_CONFIDENCE}"
    _introduce(number, "Links rot. Squeal finds where the pages went, and repairs the file.", typed, report)
    with chdir(folder):
        Path("notes.md").write_text(_NOTES, encoding="utf-8")
        result = web.check("notes.md", fix=True, write=True, min_confidence=_MIN_CONFIDENCE)
        report.records(result.findings, ["line", "verdict", "confidence", "reason"])
        print("\n" + textwrap.indent(result.patch.decode(), "    "))
        print(f"After the patch: {counted(len(web.check('notes.md').failures), 'broken link')}.")
