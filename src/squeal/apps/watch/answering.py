"""Answer a watch's query so that a page which fails changes no row.

SQL does not tell which rows came from which page. So the version that the watch last read stands in for a page that
fails, and the query runs again. A job fetches each URL once, so that costs no further request.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from squeal.apps.watch.failures import Trouble, Version, continued, doubt_about, failure_of, is_believable
from squeal.apps.watch.query import Query
from squeal.document import Document
from squeal.document.problems import Kind
from squeal.net.replies import is_no_answer, is_unreachable
from squeal.pages.problems import SHELL, STILL_EMPTY, Problem
from squeal.relations.relation import Context
from squeal.store.bodies import load_document
from squeal.store.history import status_of
from squeal.store.visits import Page
from squeal.store.watches import Baseline, Failure, Values

_OUTCOME_COLUMNS = {"status", "verdict", "error", "valid"}
_OUTCOME_RELATIONS = {"health", "error_body", "moved"}
_TABLE_RELATIONS = {"cell", "table_row"}
_MAX_PASSES = 10  # each finds the failures behind the last, as along a pager. Set by judgement.


@dataclass
class Answer:
    rows: list[Values] = field(default_factory=list)
    pages: dict[str, Page] = field(default_factory=dict)  # the last good version of each page that was needed
    failures: dict[str, Failure] = field(default_factory=dict)
    believed: dict[str, Failure] = field(default_factory=dict)  # those that the rows take as the site's answer
    is_usable: bool = False


class Answerer:
    """Runs a query, as often as it takes, within one job."""

    def __init__(self, context: Context, query: Query, earlier: Baseline, at: int) -> None:
        self._store, self._job, self._state = context.store, context.job.using(max_age=0), context.job.state
        self._query, self._earlier, self._at = query, earlier, at
        self._state.skips_bare_headers = True  # or the header of a table that has run empty would be an added row
        names = query.names()
        self._asks_about_outcomes = bool(names & _OUTCOME_RELATIONS or ("page" in names and names & _OUTCOME_COLUMNS))
        self._reads_tables = bool(names & _TABLE_RELATIONS)

    def settle(self, rows: list[Values], baseline: Baseline) -> Answer:
        """Take the rows that `run` gave, and run again for as long as there are new stand-ins."""
        answer, judged, state = Answer(rows), set[str](), self._state
        for _ in range(_MAX_PASSES):
            troubles = self._judge(answer, baseline, judged)
            failures = {
                url: continued(baseline.failures.get(url), trouble, self._at, is_baseline=not baseline.columns)
                for url, trouble in troubles.items()
            }
            if state.skipped or state.failures or (troubles and not self._has_read_anything(answer, troubles)):
                answer.failures |= failures
                break
            self._add_failures(answer, failures)
            last_read = {url: page for url, page in baseline.pages.items() if url in answer.failures}
            stand_ins = {url: page for url, page in last_read.items() if url in troubles and page.document_id}
            if not stand_ins:
                answer.pages |= last_read
                answer.is_usable = True
                break
            state.pages |= stand_ins
            answer.rows = self.run()
        return answer

    def rows_if_failing(self, failures: Mapping[str, Failure]) -> list[Values]:
        """Return the rows that the query would give if these pages had failed again."""
        pages, problems, notices = self._state.pages, self._state.problems, list(self._state.notices)
        self._state.pages = pages | {
            url: Page(pages[url].url_id, url, None, None, None, "error", failure.cause, None)
            for url, failure in failures.items()
        }
        try:
            return self.run()
        finally:
            self._state.pages, self._state.problems, self._state.notices = pages, problems, notices

    def run(self) -> list[Values]:
        """Run the query, and leave in the job the problems that its rows do not show themselves."""
        state = self._state
        state.problems = {}
        rows = self._query.run(self._job.using(require_ok=True))
        if selectors := self._selectors_of_lost_lists():
            state.selectors |= selectors
            return self.run()
        if state.problems and _OUTCOME_COLUMNS & {column.lower() for column in self._query.columns}:
            state.problems = {problem: None for problem in state.problems if problem.url not in state.pages}
            rows = self._query.run(self._job.using(require_ok=False))
        return rows

    def _selectors_of_lost_lists(self) -> dict[str, str]:
        """Return the selector that each page's list had, if it is no longer found: one item makes no pattern."""
        lost = {problem.url for problem in self._state.problems if problem.kind == Kind.NO_LIST}
        selectors = {}
        for url, page in self._state.pages.items():
            if page.addresses[-1] in lost and url not in self._state.selectors:
                last = self._earlier.pages.get(url)
                listing = self._document(last).listing() if last else None
                if selector := listing.selector if listing else self._earlier.selectors.get(url):
                    selectors[url] = selector
        return selectors

    def _judge(self, answer: Answer, baseline: Baseline, judged: set[str]) -> dict[str, Trouble]:
        """Return the troubles of the pages that are new in this pass, and add the good ones to the answer."""
        problems: dict[str, list[Problem]] = {}
        for problem in self._state.problems:
            problems.setdefault(problem.url, []).append(problem)
        troubles, addresses = {}, set()
        for url, page in self._state.pages.items():
            addresses.update(page.addresses)
            if url in judged or page.verdict == "skipped":
                continue
            own = [problem for address in page.addresses for problem in problems.get(address, ())]
            if trouble := self._trouble_with(page, own, baseline):
                troubles[url] = trouble
            elif page.document_id:
                answer.pages[url] = page
        for url in problems.keys() - addresses - judged:  # files that are not pages, such as sitemaps
            troubles[url] = Trouble(problems[url][0].cause, may_be_answer=True)
        judged.update(self._state.pages, troubles)
        return troubles

    def _trouble_with(self, page: Page, problems: list[Problem], baseline: Baseline) -> Trouble | None:
        if self._asks_about_outcomes and not problems and not _is_our_fault(page):
            return None
        new = [problem for problem in problems if (problem.url, problem.cause) not in baseline.remarks]
        if trouble := failure_of(page, new):
            return trouble
        last = baseline.pages.get(page.url)
        if last is None or last.document_id == page.document_id:
            return None
        return doubt_about(self._version(page), self._version(last), new)

    def _version(self, page: Page) -> Version:
        document = self._document(page)
        has_table = self._reads_tables and bool(document.cells())
        return Version(page.addresses[-1], document.title or "", document.text or "", has_table)

    def _document(self, page: Page) -> Document:
        """Return a page's document, or an empty one if that has been pruned."""
        return load_document(self._store, page.document_id) if page.document_id else Document(page.url, b"")

    def _add_failures(self, answer: Answer, failures: Mapping[str, Failure]) -> None:
        """Add each failure to the answer, as one that is believed or one that is not."""
        others_work = bool(answer.pages or not self._state.pages)
        for url, failure in failures.items():
            page = self._state.pages.get(url)
            status = status_of(self._store, page.visit_id) if page else None
            if not is_believable(failure, status, others_work, self._at):
                answer.failures[url] = failure
                continue
            answer.believed[url] = failure._replace(is_believed=True)
            if page and page.document_id:
                answer.pages[url] = page

    def _has_read_anything(self, answer: Answer, troubles: Mapping[str, Trouble]) -> bool:
        """Tell whether any page came with something to read. If none did, the fault is the whole site's, or ours."""
        pages = self._state.pages
        if not pages:
            return bool(answer.rows)
        filled = (url for url, trouble in troubles.items() if trouble.cause not in (SHELL, STILL_EMPTY))
        return bool(answer.pages) or any(pages[url].document_id for url in filled if url in pages)


def _is_our_fault(page: Page) -> bool:
    """Tell whether it was the proxy that could not be reached, which says nothing even of a page's status."""
    return is_unreachable(page.error) and not is_no_answer(page.error)
