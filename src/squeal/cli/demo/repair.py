"""The tour's last stop: from a broken link in a file to an applied patch."""

from __future__ import annotations

import textwrap
from contextlib import chdir
from pathlib import Path

from squeal.cli.report import Report
from squeal.connection import Connection
from squeal.wording import counted

_MIN_CONFIDENCE = 0.7  # the store has no old copy of the survey to compare the new page with

_NOTES = """\
# Field notes

- [Kelp survey](http://marinelab.test/kelp-survey.html)
- [Shore guide](http://tides.test/guide)
"""


def show_repair(number: int, web: Connection, report: Report, folder: str) -> None:
    print(f"\n{number}. Links rot. Squeal finds where the pages went, and repairs the file.\n")
    print(f"    squeal check notes.md --fix --write --min-confidence {_MIN_CONFIDENCE}\n", flush=True)
    with chdir(folder):
        Path("notes.md").write_text(_NOTES, encoding="utf-8")
        result = web.check("notes.md", fix=True, write=True, min_confidence=_MIN_CONFIDENCE)
        rows = [(row.line, row.verdict, row.confidence, row.reason) for row in result.findings]
        report.table(["line", "verdict", "confidence", "reason"], rows)
        print("\n" + textwrap.indent(result.patch.decode(), "    "))
        print(f"After the patch: {counted(len(web.check('notes.md').failures), 'broken link')}.")
