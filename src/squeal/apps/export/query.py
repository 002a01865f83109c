"""Take the pages to export from the answer to a query."""

from __future__ import annotations

from dataclasses import replace

from squeal import urls
from squeal.engine.engine import Result
from squeal.errors import ProgrammingError
from squeal.language.listener import GatheringListener, Listener
from squeal.language.phrases import keyword_at
from squeal.pages.job import Job, Tally
from squeal.planner.tokens import tokenize
from squeal.relations.relation import Context

_FOR_ROWS = "for the rows themselves, use squeal query --format jsonl or --format markdown"


class QueryListener(GatheringListener):
    """A listener that keeps the URLs in the one result of a program, and passes progress on to `outer`."""

    def __init__(self, text: str, outer: Listener) -> None:
        super().__init__()
        self.text = text
        self._outer = outer
        self._values: list[str] = []
        self._has_result = False
        self._has_other_columns = False
        self._jobs: list[Job] = []

    @property
    def urls(self) -> list[str]:
        if not self._has_result:
            raise ProgrammingError("the query has no result to export; give a SELECT")
        return list(dict.fromkeys(urls.normalize(value, keep_route=True) or value for value in self._values))

    @property
    def _is_stored_only(self) -> bool:
        return any(keyword_at([word], 0) == "MSELECT" for word in tokenize(self.text))

    def continued_in(self, context: Context) -> Context:
        """Return a context that goes on where the query stopped: with its pages, its budget and the hosts it trusts."""
        last = self._jobs[-1]
        last.typed_urls.add(self._values)
        job = replace(context.job, written_hosts=last.written_hosts, typed_urls=last.typed_urls)
        job.state.pages, job.state.fetches = last.state.pages, last.state.fetches
        if self._has_other_columns:
            job.notice(f"the query only chooses the pages, by its column url; {_FOR_ROWS}")
        return replace(context, job=job).using(stored_only=self._is_stored_only)

    def result(self, result: Result) -> None:
        if not (columns := [name.lower() for name in result.columns]):
            return
        if self._has_result:
            raise ProgrammingError("the query has several results; give one SELECT of the pages to export")
        if len(columns) > 1 and "url" not in columns:
            raise ProgrammingError(f"the query must give the pages in a column named url, or one column; {_FOR_ROWS}")
        place = columns.index("url") if "url" in columns else 0
        self._values = [str(row[place]) for row in result.rows if row[place] is not None]
        self._has_result = True
        self._has_other_columns = len(columns) > 1

    def fetching(self, tally: Tally) -> None:
        self._outer.fetching(tally)

    def status(self, text: str) -> None:
        self._outer.status(text)

    def finished(self, job: Job) -> None:
        super().finished(job)
        self._jobs.append(job)
        self._outer.finished(job)
