"""How a running program reports to whoever started it."""

from __future__ import annotations

from pathlib import Path

from squeal.engine.engine import Result
from squeal.errors import NotSupportedError
from squeal.pages.job import Job, Tally
from squeal.store.database import Row


class Listener:
    """Override what matters."""

    def result(self, result: Result) -> None:
        """An SQL statement ran. Its rows can be read only during this call."""

    def printed(self, expression: str, values: Row) -> None:
        names = [expression] if len(values) == 1 else [f"value{number + 1}" for number in range(len(values))]
        self.result(Result(names, [values]))

    def fetching(self, tally: Tally) -> None:
        """The network is about to be used; `tally` goes on changing."""

    def status(self, text: str) -> None:
        """A few words for people on how far the work has come. They replace the last ones."""

    def finished(self, job: Job) -> None:
        """A top-level statement ended, well or not."""

    def redirect(self, path: Path | None) -> None:
        raise NotSupportedError("OUTPUT works in the shell and the squeal command; here, read the rows instead")
