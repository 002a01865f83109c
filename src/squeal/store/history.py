"""Read what URLs gave over time. `store/visits.py` reads what they gave at one time.

Times are microseconds since 1970. A read sees the visits that had begun by `read_time`.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Generator
from contextlib import closing
from itertools import takewhile
from typing import NamedTuple

from squeal.net.replies import is_no_answer
from squeal.store.database import Store, as_json
from squeal.store.views import timestamp
from squeal.store.visits import as_of, begun_by
from squeal.store.writer import Visit


class PastVisit(NamedTuple):
    """A period in which a URL gave the same outcome at every check."""

    id: int
    url: str
    final_url: str
    began_at: int
    ended_at: int
    fetched_at: int  # before `began_at` if the page came back unchanged after a failure
    checked_at: int
    verdict: str
    status: int | None
    error: str | None
    imported: bool
    size_limit: int | None
    document_id: int | None  # of the page at `final_url`
    title: str | None
    hops_json: str | None
    headers_json: str | None

    @property
    def hops(self) -> list[tuple[str, int, str]]:
        return list(json.loads(self.hops_json or "[]"))

    @property
    def headers(self) -> dict[str, str]:
        return dict(json.loads(self.headers_json or "{}"))

    @property
    def is_new_version(self) -> bool:
        return self.document_id is not None and self.began_at == self.fetched_at

    def to_visit(self) -> Visit:
        """Return the visit in the form that the writer takes, dated when it began."""
        outcome = self.verdict, self.status, self.error, self.headers, self.document_id, self.hops, self.size_limit
        return Visit(self.url, self.final_url, self.began_at, *outcome, bool(self.imported))


class FailureRun(NamedTuple):
    """The consecutive failed checks of a URL."""

    since: str  # UTC, as the relations show times
    # Only checks at which the host gave no sign of life while other sites did, and none before its latest sign:
    silent_days: float  # from the first to the last
    silent_checks: int


def visits_sql(source: str, rest: str) -> str:
    """Return a SELECT of `PastVisit` rows. `source` names the visit `v` and its URL's string `s`."""
    return f"""SELECT v.id, s.text, f.text, v.began_at, v.ended_at, v.fetched_at, v.checked_at, v.verdict, v.status,
        v.error, v.imported, v.size_limit, v.document_id, d.title, v.hops, v.headers FROM {source}
        CROSS JOIN squeal_string f ON f.id = v.final_url_id LEFT JOIN squeal_document d ON d.id = v.document_id
        {rest}"""


BY_URL = "squeal_string s CROSS JOIN squeal_visit v ON v.url_id = s.id"
BY_VISIT = "squeal_visit v CROSS JOIN squeal_string s ON s.id = v.url_id"


def histories(store: Store, urls: Collection[str], read_time: int) -> dict[str, list[PastVisit]]:
    """Return the visits of each URL that has any, oldest first. The URLs come in the order of their first visits."""
    sql = visits_sql(
        f"json_each(?1) wanted CROSS JOIN {BY_URL}",
        f"WHERE s.text = wanted.value AND {begun_by('?2')} ORDER BY v.began_at, wanted.key, v.id",
    )
    found: dict[str, list[PastVisit]] = {}
    for visit in map(PastVisit._make, store.rows(sql, (as_json(urls), read_time))):
        found.setdefault(visit.url, []).append(visit)
    return found


def all_visits(store: Store, since: int, read_time: int, only_current: bool) -> Generator[PastVisit, None, None]:
    """Yield the visits that began at `since` or later, oldest first, without those that were replaced at once."""
    period = as_of("?2") if only_current else f"{begun_by('?2')} AND v.began_at < v.ended_at"
    sql = visits_sql(BY_VISIT, f"WHERE v.began_at >= ?1 AND {period} ORDER BY v.began_at, v.id")
    with closing(store.db.execute(sql, (since, read_time))) as rows:
        yield from map(PastVisit._make, rows)


def visited_urls(store: Store) -> dict[int, str]:
    """Return every URL that has a visit at any time, by its id."""
    return dict(store.rows("SELECT id, text FROM squeal_string WHERE id IN (SELECT url_id FROM squeal_visit)"))


def status_of(store: Store, visit_id: int | None) -> int | None:
    """Return a visit's HTTP status, or None if no server answered."""
    status: int | None = store.value("SELECT status FROM squeal_visit WHERE id = ?", (visit_id,))
    return status


def header_of(store: Store, visit_id: int | None, name: str) -> str | None:
    """Return one of a visit's response headers, whose names are in lower case."""
    value: str | None = store.value("SELECT headers ->> ? FROM squeal_visit WHERE id = ?", (name, visit_id))
    return value


def failure_run(store: Store, visit_id: int) -> FailureRun:
    """Return the run of failures from the URL's last good visit up to this one, which counts as a failure itself."""
    failures = store.rows(
        f"""SELECT {timestamp("v.began_at")}, v.error, v.began_at, v.checked_at, v.checks
        FROM squeal_visit latest JOIN squeal_visit v ON v.url_id = latest.url_id AND v.began_at <= latest.began_at
        WHERE latest.id = ?1 AND (v.id = ?1 OR v.began_at > coalesce((SELECT max(began_at) FROM squeal_visit
            WHERE url_id = v.url_id AND verdict = 'ok' AND began_at <= latest.began_at), 0))
        ORDER BY v.began_at DESC, v.id DESC""",
        (visit_id,),
    )
    unanswered = takewhile(lambda failure: is_no_answer(failure[1]), failures)
    counted = [(began_at, checked_at, checks) for _, _, began_at, checked_at, checks in unanswered if checks]
    days = (counted[0][1] - counted[-1][0]) / 86400e6 if counted else 0
    return FailureRun(failures[-1][0], days, sum(checks for *_, checks in counted))
