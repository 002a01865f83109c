"""Answer a watch's query so that a page which fails changes no row.

SQL does not tell which rows came from which page. So the version that the watch last read stands in for a page that
fails, and the query runs again. A job fetches each URL once, so that costs no further request.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from squeal.apps.watch.failures import Reading, Trouble, continued, is_believable, trouble_with
from squeal.apps.watch.query import Query
from squeal.net.replies import is_no_answer, is_unreachable
from squeal.pages.problems import SHELL, STILL_EMPTY
from squeal.relations.relation import Context
from squeal.store.bodies import describe
from squeal.store.visits import Page
from squeal.store.watches import Baseline, Failure, Values

_OUTCOME_COLUMNS = {"status", "verdict", "error", "valid"}
_OUTCOME_RELATIONS = {"health", "error_body", "moved"}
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

    def __init__(self, context: Context, query: Query, at: int) -> None:
        self._store, self._job, self._state = context.store, context.job.using(max_age=0), context.job.state
        self._query, self._at = query, at
        names = query.names()
        self._asks_about_outcomes = bool(names & _OUTCOME_RELATIONS or ("page" in names and names & _OUTCOME_COLUMNS))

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
        if state.problems and _OUTCOME_COLUMNS & {column.lower() for column in self._query.columns}:
            state.problems = {problem: None for problem in state.problems if problem.url not in state.pages}
            rows = self._query.run(self._job.using(require_ok=False))
        return rows

    def _judge(self, answer: Answer, baseline: Baseline, judged: set[str]) -> dict[str, Trouble]:
        """Return the troubles of the pages that are new in this pass, and add the good ones to the answer."""
        causes: dict[str, list[str]] = {}
        for url, cause in self._state.problems:
            causes.setdefault(url, []).append(cause)
        troubles, addresses = {}, set()
        for url, page in self._state.pages.items():
            addresses.update(page.addresses)
            if url in judged or page.verdict == "skipped":
                continue
            own = [(address, cause) for address in page.addresses for cause in causes.get(address, ())]
            if not own and self._asks_about_outcomes and not _is_our_fault(page):
                trouble = None
            else:
                last = baseline.pages.get(url)
                new = [cause for address, cause in own if (address, cause) not in baseline.remarks]
                trouble = trouble_with(Reading(page, self._title(page), new), last, self._title(last))
            if trouble:
                troubles[url] = trouble
            elif page.document_id:
                answer.pages[url] = page
        for url in causes.keys() - addresses - judged:  # files that are not pages, such as sitemaps
            troubles[url] = Trouble(causes[url][0], may_be_answer=True)
        judged.update(self._state.pages, troubles)
        return troubles

    def _add_failures(self, answer: Answer, failures: Mapping[str, Failure]) -> None:
        """Add each failure to the answer, as one that is believed or one that is not."""
        others_work = bool(answer.pages or not self._state.pages)
        for url, failure in failures.items():
            if not is_believable(failure, others_work, self._at):
                answer.failures[url] = failure
                continue
            answer.believed[url] = failure._replace(is_believed=True)
            if (page := self._state.pages.get(url)) and page.document_id:
                answer.pages[url] = page

    def _has_read_anything(self, answer: Answer, troubles: Mapping[str, Trouble]) -> bool:
        """Tell whether any page came with something to read. If none did, the fault is the whole site's, or ours."""
        pages = self._state.pages
        if not pages:
            return bool(answer.rows)
        filled = (url for url, trouble in troubles.items() if trouble.cause not in (SHELL, STILL_EMPTY))
        return bool(answer.pages) or any(pages[url].document_id for url in filled if url in pages)

    def _title(self, page: Page | None) -> str:
        return describe(self._store, page.document_id if page else None).title or ""


def _is_our_fault(page: Page) -> bool:
    """Tell whether it was the proxy that could not be reached, which says nothing even of a page's status."""
    return is_unreachable(page.error) and not is_no_answer(page.error)
