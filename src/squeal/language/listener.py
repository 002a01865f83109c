"""How a running program reports to whoever started it."""

from __future__ import annotations

import logging
from pathlib import Path

from squeal.engine.engine import Result
from squeal.errors import NotSupportedError
from squeal.pages.job import Job, Tally
from squeal.store.database import Row


class Listener:
    """A listener hears how work is going. A subclass overrides the methods that it cares about."""

    _shows_partial_answers = False  # a front end does, so an operation gives it the answer instead of raising

    def result(self, result: Result) -> None:
        """Take the result of an SQL statement. Its rows can be read only during this call."""

    def printed(self, expression: str, values: Row) -> None:
        names = [expression] if len(values) == 1 else [f"value{number + 1}" for number in range(len(values))]
        self.result(Result(names, [values]))

    def fetching(self, tally: Tally) -> None:
        """Hear that the network is about to be used. `tally` goes on changing afterwards."""

    def status(self, text: str) -> None:
        """Take a few words for people on how far the work has come. They replace the last ones."""

    def finished(self, job: Job) -> None:
        """Hear that a top-level statement or an operation has ended, well or not. Its notices go to the log."""
        for notice in job.notices:
            logging.getLogger("squeal").warning("%s", notice)

    def redirect(self, path: Path | None) -> None:
        raise NotSupportedError("OUTPUT works in the shell and the squeal command; here, read the rows instead")


class GatheringListener(Listener):
    """A listener that adds up the notices, the reasons for a partial answer and the tallies of several jobs."""

    def __init__(self) -> None:
        self.notices: list[str] = []
        self.partial_reasons: list[str] = []
        self.tally = Tally()

    def finished(self, job: Job) -> None:
        self.notices += [notice for notice in job.notices if notice not in self.notices]
        self.partial_reasons += job.partial_reasons
        self.tally += job.tally
