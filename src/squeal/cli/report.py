"""Rows to stdout; progress, notices and the summary to stderr."""

from __future__ import annotations

import argparse
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TextIO

from squeal.cli import status
from squeal.cli.messages import say
from squeal.formats.rows import FORMATS, write_rows
from squeal.formats.terminal import printable
from squeal.language.listener import Listener
from squeal.pages.job import Job, Tally
from squeal.wording import counted

if TYPE_CHECKING:
    from rich.live import Live

    from squeal.engine.engine import Result


class Report(Listener):
    _shows_partial_answers = True

    def __init__(self, arguments: argparse.Namespace) -> None:
        self._format: str | None = getattr(arguments, "format", None)
        self.quiet = getattr(arguments, "quiet", False)
        self._file: TextIO | None = None
        self._live: Live | None = None
        self._said: set[str] = set()
        self._fetching: Tally | None = None
        self._status = ""
        self.reset()

    def reset(self) -> None:
        self.exit_status = status.COMPLETE
        self._began = time.monotonic()
        self.tally = Tally()
        self._rows = self._changes = self._results = 0
        self._said.clear()

    def result(self, result: Result) -> None:
        self._changes += max(result.changes, 0)
        if result.columns:
            self.table(result.columns, result.rows)

    def table(self, columns: list[str], rows: Iterable[tuple[Any, ...]]) -> None:
        self.stop_progress()
        out = self._file or sys.stdout
        suffix = Path(out.name).suffix[1:].replace("md", "markdown") if self._file else ""
        chosen = suffix if suffix in FORMATS else self._format or ("table" if out.isatty() else "csv")
        if self._results and chosen in ("table", "markdown"):
            out.write("\n")
        self._results += 1
        width = shutil.get_terminal_size().columns if out.isatty() else None
        self.write(columns, self._counting(rows), chosen, out, width)
        out.flush()

    def write(
        self, columns: list[str], rows: Iterable[tuple[Any, ...]], format: str, out: TextIO, width: int | None
    ) -> None:
        write_rows(columns, rows, format, out, width=width)

    def printed(self, expression: str, values: tuple[Any, ...]) -> None:
        if self._format in ("json", "jsonl"):
            return super().printed(expression, values)
        self.stop_progress()
        out = self._file or sys.stdout
        text = " ".join("NULL" if value is None else str(value) for value in values)
        print(printable(text) if out.isatty() else text, file=out, flush=True)
        return None

    def redirect(self, path: Path | None) -> None:
        if self._file:
            self._file.close()
        self._file, self._results = None, 0
        if path:
            self._file = path.open("w", encoding="utf-8", newline="")

    def fetching(self, tally: Tally) -> None:
        self._fetching = tally
        self.show_progress(self._progress_line)

    def status(self, text: str) -> None:
        self._status = text
        self.show_progress(self._progress_line)

    def _progress_line(self) -> str:
        if not (tally := self._fetching):
            return self._status
        pages = f"{tally.fetched:,} fetched, {tally.waiting:,} to go, {tally.reused:,} reused, {tally.failed:,} failed"
        return f"{pages}, {self._status}" if self._status else pages

    def show_progress(self, line: Callable[[], str]) -> None:
        if self._live or self.quiet or not sys.stderr.isatty():
            return
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner
        from rich.text import Text

        spinner = Spinner("dots")

        def current() -> Spinner:
            spinner.update(text=Text(printable(line())))
            return spinner

        self._live = Live(
            console=Console(stderr=True),
            get_renderable=current,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._live.start()

    def stop_progress(self) -> None:
        if self._live:
            self._live.stop()
            self._live = None

    def finished(self, job: Job) -> None:
        self.stop_progress()
        self._fetching, self._status = None, ""
        self.tally += job.tally
        for notice in job.state.notices:
            self.notice(notice)
        if job.partial_reasons:
            self.exit_status = status.PARTIAL
            say("partial answer: " + "; ".join(job.partial_reasons))

    def notice(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            say(f"note: {text}")

    @property
    def has_news(self) -> bool:
        return bool(self._results or self._changes or self.tally != Tally())

    def summarize(self) -> int:
        """Write the closing line, and return the exit status."""
        if not self.quiet:
            tally, changed = self.tally, f" ({self._changes:,} changed)" if self._changes else ""
            say(
                f"{counted(self._rows, 'row')}{changed}, {tally.fetched:,} fetched, {tally.reused:,} reused, "
                f"{tally.failed:,} failed, {time.monotonic() - self._began:.2f} s"
            )
        return self.exit_status

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop_progress()
        self.redirect(None)

    def _counting(self, rows: Iterable[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
        for row in rows:
            self._rows += 1
            yield row
