"""The listener of a command. It writes rows to stdout, and progress, notices and the summary to stderr."""

from __future__ import annotations

import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from squeal.cli.terminal import BROKEN_LINKS, COMPLETE, PARTIAL, say
from squeal.connection.operation import rows_of
from squeal.formats.escaping import printable
from squeal.formats.rows import FORMATS, write_rows
from squeal.language.listener import GatheringListener
from squeal.pages.job import Job, Tally
from squeal.wording import counted

if TYPE_CHECKING:
    from rich.live import Live

    from squeal.engine.engine import Result


class Report(GatheringListener):
    _shows_partial_answers = True

    def __init__(self, format: str | None = None, quiet: bool = False, exact: bool = False) -> None:
        self.format, self.quiet, self.exact = format, quiet, exact
        self._file: TextIO | None = None
        self._live: Live | None = None
        self._fetching: Tally | None = None
        self._status = ""
        self.reset()

    def reset(self) -> None:
        """Start the clock and the counts again."""
        super().__init__()
        self._began = time.monotonic()
        self._rows = self._changes = self._results = 0
        self._said: set[str] = set()
        self.has_faults = False  # set before they are printed, since the reader of a pipe may leave early

    @property
    def exit_status(self) -> int:
        return BROKEN_LINKS if self.has_faults else PARTIAL if self.partial_reasons else COMPLETE

    @property
    def elapsed(self) -> str:
        return f"{time.monotonic() - self._began:.2f} s"

    @property
    def page_counts(self) -> str:
        return f"{self.tally.fetched:,} fetched, {self.tally.reused:,} reused, {self.tally.failed:,} failed"

    def result(self, result: Result) -> None:
        self._changes += max(result.changes, 0)
        if result.columns:
            self.table(result.columns, result.rows)

    def table(self, columns: Sequence[str], rows: Iterable[tuple[Any, ...]]) -> None:
        self.stop_progress()
        out = self._file or sys.stdout
        suffix = Path(out.name).suffix[1:].replace("md", "markdown") if self._file else ""
        chosen = suffix if suffix in FORMATS else self.format or ("table" if out.isatty() else "csv")
        if self._results and chosen in ("table", "markdown"):
            out.write("\n")
        self._results += 1
        width = shutil.get_terminal_size().columns if out.isatty() else None
        self.write(list(columns), self._counting(rows), chosen, out, width)
        out.flush()

    def records(self, records: Iterable[object], columns: Sequence[str]) -> None:
        """Print these attributes of the records as a table."""
        self.table(columns, rows_of(records, columns))

    def write(
        self, columns: list[str], rows: Iterable[tuple[Any, ...]], format: str, out: TextIO, width: int | None
    ) -> None:
        write_rows(columns, rows, format, out, width=width, exact=self.exact)

    def printed(self, expression: str, values: tuple[Any, ...]) -> None:
        if self.format in ("json", "jsonl"):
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
        super().finished(job)
        self.notice(*job.notices)
        if job.partial_reasons:
            say("partial answer: " + "; ".join(job.partial_reasons))

    def notice(self, *texts: str) -> None:
        for text in texts:
            if text not in self._said:
                self._said.add(text)
                say(f"note: {text}")

    def tell(self, text: str) -> None:
        """Write a line of a summary, unless the user asked for none."""
        if not self.quiet:
            say(text)

    @property
    def has_output(self) -> bool:
        return bool(self._results or self._changes or self.tally != Tally())

    def summarize(self) -> int:
        """Write the closing line, and return the exit status."""
        changed = f" ({self._changes:,} changed)" if self._changes else ""
        self.tell(f"{counted(self._rows, 'row')}{changed}, {self.page_counts}, {self.elapsed}")
        return self.exit_status

    def close(self) -> None:
        self.stop_progress()
        self.redirect(None)

    def _counting(self, rows: Iterable[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
        for row in rows:
            self._rows += 1
            yield row
