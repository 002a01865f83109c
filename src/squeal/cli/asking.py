"""The presenter for `squeal ask`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, TextIO

from squeal.apps.ask import Answer, ask_sql
from squeal.cli.command import Run, command
from squeal.cli.extracting import Sql
from squeal.cli.report import Report
from squeal.connection import Connection
from squeal.formats.escaping import printable
from squeal.mining.passages.question import Question
from squeal.mining.passages.words import matching_spans


class _AnswerReport(Report):
    """On a terminal, answers are paragraphs in which the matching words stand out."""

    question = ""

    def write(
        self, columns: list[str], rows: Iterable[tuple[Any, ...]], format: str, out: TextIO, width: int | None
    ) -> None:
        if format != "table" or width is None:
            return super().write(columns, rows, format, out, width)
        from rich.console import Console
        from rich.padding import Padding
        from rich.text import Text

        def marked(text: str, style: str = "") -> Text:
            shown = Text(printable(text), style)
            for start, end in matching_spans(shown.plain, self.question):
                shown.stylize("bold underline", start, end)
            return shown

        console = Console(file=out, width=min(width, 100))
        for answer in map(Answer._make, rows):
            console.print(Text(f"{answer.rank:>2}. ") + marked(answer.heading or "(untitled)", "bold"))
            console.print(Text(f"    {printable(answer.url)}", "cyan"), soft_wrap=True)  # so that it can be clicked
            console.print(Padding(marked(answer.text), (0, 0, 1, 4), expand=False))
        return None


@command(Connection.ask, report=_AnswerReport)
def ask(run: Run, question: str, site: list[str], folder: list[str], limit: int, sql: Sql = False) -> int:
    if sql:
        print(printable(ask_sql(Question(question, tuple(site), tuple(folder)), limit)) + ";")
        return run.report.exit_status
    assert isinstance(run.report, _AnswerReport)
    run.report.question = question
    run.show(run.web.ask)
    return run.report.summarize()
