"""`squeal demo`: run a tour against a small bundled web, in a store that is thrown away afterwards."""

from __future__ import annotations

import textwrap
from contextlib import chdir
from pathlib import Path
from typing import Annotated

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


@command()
def demo(run: Run, shell: Annotated[bool, Arg("explore that web yourself, instead of the tour")] = False) -> int | None:
    """Take a tour of a bundled web, which needs no network."""
    run.report.format = run.report.format or "table"
    with temporary_folder() as folder, serving() as proxy:
        # The user's own settings could stop the tour, or send it elsewhere.
        settings = Settings(db=folder / "demo.db", proxy=proxy, delay=0, helpers=("local",))
        with Connection(settings) as web:
            if shell:
                return run_shell(web, run.report)
            _tour(web, run.report, folder)
    return None


def _tour(web: Connection, report: Report, folder: Path) -> None:
    stops = Path(__file__).with_name("tour.sql").read_text(encoding="utf-8").split("\n\n")
    print("A tour of five small sites, served on this machine. Nothing leaves it.")
    for number, stop in enumerate(stops, 1):
        caption, _, sql = stop.strip().partition("\n")
        print(f"\n{number}. {caption.removeprefix('-- ')}\n\n{textwrap.indent(sql, '    ')}\n", flush=True)
        report.reset()
        web.run(sql, report)
        report.summarize()
    _show_repair(len(stops) + 1, web, report, folder)
    print("\nExplore these sites with `squeal demo --shell`, or try a real one:\n")
    print("    squeal query \"SELECT anchor, dest_url FROM link WHERE source_url = 'example.org'\"")


def _show_repair(number: int, web: Connection, report: Report, folder: Path) -> None:
    print(f"\n{number}. Links rot. Squeal finds where the pages went, and repairs the file.\n")
    print(f"    squeal check notes.md --fix --write --min-confidence {_MIN_CONFIDENCE}\n", flush=True)
    with chdir(folder):
        Path("notes.md").write_text(_NOTES, encoding="utf-8")
        result = web.check("notes.md", fix=True, write=True, min_confidence=_MIN_CONFIDENCE)
        report.records(result.findings, ["line", "verdict", "confidence", "reason"])
        print("\n" + textwrap.indent(result.patch.decode(), "    "))
        print(f"After the patch: {counted(len(web.check('notes.md').failures), 'broken link')}.")
