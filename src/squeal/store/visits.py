"""Read what the store knows about URLs. `read_time` is the time at which it is read."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable
from typing import NamedTuple

from squeal.store.database import Store, as_json
from squeal.store.schema import FOREVER
from squeal.store.strings import text_of

NOW = FOREVER - 1  # the read_time at which every current visit is visible
NOT_SIGNED_IN = ": not signed in"  # ends the error of a visit whose credentials were missing or not accepted


class Page(NamedTuple):
    """One URL's outcome. Every relation that derives from pages is SQL over a set of these."""

    url_id: int
    url: str
    visit_id: int | None  # None for an outcome that is never stored
    document_id: int | None
    final_url_id: int | None
    verdict: str
    error: str | None
    hops: str | None  # JSON: [[from, status, to], ...]

    @property
    def addresses(self) -> list[str]:
        """The URL, and each that it redirected to."""
        return [self.url, *(target for _, _, target in json.loads(self.hops))] if self.hops else [self.url]


class GoodPage(NamedTuple):
    """A page that works, at its own address."""

    url: str
    url_id: int
    document_id: int


class Age(NamedTuple):
    """The facts that decide whether a stored page is still fresh."""

    verdict: str
    checked_at: int
    imported: bool
    size_limit: int | None
    may_run_scripts: bool = False
    is_shell: bool = False
    steps: str | None = None  # those by which it was rendered, if it was
    credentials: str | None = None  # a digest of those that it was fetched with


class StoredVisit(NamedTuple):
    age: Age
    status: int | None
    error: str | None
    headers: dict[str, str]
    document_id: int | None
    hops: list[tuple[str, int, str]]
    error_body: str | None


_PAGE = "v.url_id, s.text AS url, v.id AS visit_id, v.document_id, v.final_url_id, v.verdict, v.error, v.hops"
_VISITS = "squeal_visit v JOIN squeal_string s ON s.id = v.url_id"
_WANTED = "json_each(?1) CROSS JOIN squeal_string s ON s.text = value"
_AGE = "v.verdict, v.checked_at, v.imported, v.size_limit, d.is_html, d.needs_javascript, d.steps, v.credentials"
_DOCUMENT = "LEFT JOIN squeal_document d ON d.id = v.document_id"
_VISIT = f"""SELECT {_AGE}, v.status, v.error, v.headers, v.document_id, v.hops, v.error_body
    FROM {_VISITS} {_DOCUMENT} WHERE s.text = ?"""


def begun_by(read_time: str, visit: str = "v") -> str:
    """Return the SQL condition that a visit is part of the history at `read_time`, an SQL expression."""
    return f"{visit}.began_at <= {read_time}"


def latest_at(read_time: str, visit: str = "v") -> str:
    """Return the SQL condition that a visit is its URL's latest attempt at `read_time`, an SQL expression."""
    return f"{begun_by(read_time, visit)} AND {visit}.ended_at > {read_time}"


def _is_answer(visit: str) -> str:
    """Return the SQL condition that a visit says something about its page, which errors and rate limits do not.

    Nor does a demand to sign in, where the user has an account.
    """
    is_signed_out = f"coalesce({visit}.error, '') GLOB '*{NOT_SIGNED_IN}'"
    is_forbidden = f"coalesce({visit}.status, 0) IN (401, 403, 451) AND NOT {is_signed_out}"
    return f"({visit}.verdict <> 'error' AND ({visit}.verdict <> 'blocked' OR {is_forbidden}))"


def as_of(read_time: str, visit: str = "v") -> str:
    """Return the SQL condition that a visit is the one that counts for its URL at `read_time`, an SQL expression.

    That is the latest attempt, except that one with no answer does not hide a good version: the fault may be ours.
    """
    others = f"FROM squeal_visit other WHERE other.url_id = {visit}.url_id"
    answers = f"""{others} AND {begun_by(read_time, "other")} AND other.began_at < other.ended_at
        AND {_is_answer("other")}"""
    # For an old version, the search for a later answer usually ends at the next visit, however long the history is.
    return f"""{begun_by(read_time, visit)} AND CASE WHEN {visit}.ended_at > {read_time}
        THEN {_is_answer(visit)} OR (SELECT other.verdict {answers} ORDER BY other.ended_at DESC) IS NOT 'ok'
        ELSE {visit}.verdict = 'ok' AND {visit}.began_at < {visit}.ended_at
            AND NOT EXISTS (SELECT 1 {answers} AND other.ended_at > {visit}.ended_at)
            AND EXISTS (SELECT 1 {others} AND {latest_at(read_time, "other")}) END"""


def landed_as_of(read_time: str, visit: str = "v") -> str:
    """Return `as_of` without the visits that were redirected, so that a page counts once, at its own address."""
    return f"{as_of(read_time, visit)} AND {visit}.url_id = {visit}.final_url_id"


def is_shareable(document: str) -> str:
    """Return the SQL condition that peers may hear of a document: it allows indexing, and took no credentials."""
    visits = f"SELECT 1 FROM squeal_visit own WHERE own.document_id = {document}.id AND own.credentials IS NOT NULL"
    return f"(NOT {document}.noindex AND NOT EXISTS ({visits}))"


def pages_sql(read_time: str, *conditions: str, latest: bool = False) -> str:
    """Return a SELECT of the visits that count, or the `latest`, as `Page` rows. The conditions call a visit `v`."""
    chosen = (latest_at if latest else as_of)(read_time)
    return f"SELECT {_PAGE} FROM {_VISITS} WHERE {' AND '.join((chosen, *conditions))}"


def all_pages(
    store: Store, read_time: int, *, with_document: bool = False, live: bool = False, checked_since: int = 0
) -> list[Page]:
    """Return every stored URL's outcome. `live` gives the latest attempts, and none that came from archives."""
    filters = {
        "v.document_id IS NOT NULL": with_document,
        "NOT v.imported": live,
        f"v.checked_at >= {checked_since:d}": checked_since,
    }
    sql = pages_sql("?1", *(condition for condition, applies in filters.items() if applies), latest=live)
    return list(map(Page._make, store.db.execute(sql, (read_time,))))


def pages_with_contents_like(store: Store, read_time: int, patterns: Collection[object]) -> list[Page]:
    """Return the pages whose decoded body matches one of the LIKE patterns. It uses the engine's SQL functions."""
    sql = pages_sql("?1", "EXISTS (SELECT 1 FROM json_each(?2) WHERE squeal_contents(v.document_id) LIKE value)")
    return list(map(Page._make, store.db.execute(sql, (read_time, as_json(patterns)))))


def stored_pages(
    store: Store, urls: Collection[str], read_time: int, *, latest: bool = False
) -> dict[str, tuple[Page, Age]]:
    """Return the visit that counts for each stored URL, or its `latest` attempt."""
    rows = store.db.execute(
        f"SELECT {_PAGE}, {_AGE} FROM {_WANTED} "
        f"CROSS JOIN squeal_visit v ON v.url_id = s.id AND {(latest_at if latest else as_of)('?2')} {_DOCUMENT}",
        (as_json(urls), read_time),
    )
    return {row[1]: (Page(*row[:8]), Age(*row[8:])) for row in rows}


def errors_passed_over(store: Store, read_time: int, visit_ids: Collection[int]) -> list[tuple[str, str]]:
    """Return the URL and the later error of each of these visits that stands in for one."""
    sql = f"""SELECT s.text, latest.error FROM json_each(?1) CROSS JOIN squeal_visit v ON v.id = value
        AND v.ended_at <= ?2 CROSS JOIN squeal_visit latest ON latest.url_id = v.url_id AND {latest_at("?2", "latest")}
        CROSS JOIN squeal_string s ON s.id = v.url_id"""
    return store.rows(sql, (as_json(visit_ids), read_time))


def answers_since(store: Store, moment: int) -> list[tuple[str, int]]:
    """Return some of the URLs that a server has answered since then, each with the time of its answer."""
    sql = f"""SELECT s.text, v.checked_at FROM {_VISITS}
        WHERE v.checked_at >= ? AND v.status AND NOT v.imported LIMIT 100"""
    return store.rows(sql, (moment,))


def good_pages(store: Store, read_time: int) -> list[GoodPage]:
    sql = f"""SELECT s.text, v.url_id, v.document_id FROM {_VISITS}
        WHERE {landed_as_of("?1")} AND v.verdict = 'ok' AND v.document_id IS NOT NULL"""
    return sorted(map(GoodPage._make, store.db.execute(sql, (read_time,))))


def count_pages(store: Store, read_time: int) -> int:
    sql = f"SELECT count(*) FROM squeal_visit v WHERE {landed_as_of('?1')} AND v.verdict = 'ok'"
    return int(store.value(sql, (read_time,)))


def has_good_page(store: Store, read_time: int) -> bool:
    sql = f"SELECT EXISTS (SELECT 1 FROM squeal_visit v WHERE v.verdict = 'ok' AND {begun_by('?1')})"
    return bool(store.value(sql, (read_time,)))


def redirects(store: Store, read_time: int) -> list[tuple[str, int, int]]:
    """Return (URL, its id, the id of the URL that it leads to) for every redirect."""
    sql = f"SELECT s.text, v.url_id, v.final_url_id FROM {_VISITS} WHERE v.url_id <> v.final_url_id AND {as_of('?1')}"
    return store.rows(sql, (read_time,))


def landings(store: Store, read_time: int, urls: Iterable[str]) -> dict[str, str]:
    sql = f"""SELECT s.text, final.text FROM {_WANTED}
        CROSS JOIN squeal_visit v ON v.url_id = s.id AND {as_of("?2")} AND v.verdict = 'ok'
        CROSS JOIN squeal_string final ON final.id = v.final_url_id"""
    return dict(store.rows(sql, (as_json(urls), read_time)))


def redirected_to(store: Store, read_time: int, urls: Iterable[str]) -> list[str]:
    """Return the URLs that lead to a stored document at one of these."""
    sql = f"""SELECT DISTINCT old.text FROM {_WANTED} CROSS JOIN squeal_visit here ON here.url_id = s.id
        CROSS JOIN squeal_visit v ON v.document_id = here.document_id AND v.final_url_id = s.id AND {as_of("?2")}
        CROSS JOIN squeal_string old ON old.id = v.url_id"""
    return [url for (url,) in store.rows(sql, (as_json(urls), read_time))]


def urls_with_queries(store: Store, urls: Iterable[str]) -> list[str]:
    """Return the known URLs that are one of these followed by a query."""
    sql = (
        "SELECT s.text FROM json_each(?) CROSS JOIN squeal_string s ON s.text > value || '?' AND s.text < value || '@'"
    )
    return [url for (url,) in store.rows(sql, (as_json(urls),))]


def urls_of(store: Store, url_ids: Iterable[int]) -> dict[int, str]:
    sql = "SELECT s.id, s.text FROM json_each(?) CROSS JOIN squeal_string s ON s.id = value"
    return dict(store.db.execute(sql, (as_json(set(url_ids)),)))


def landing_of(store: Store, page: Page) -> str:
    """Return the page's URL after any redirects."""
    return (page.hops and text_of(store, page.final_url_id)) or page.url


def pages_of_visits(store: Store, visit_ids: Collection[int]) -> list[Page]:
    sql = f"SELECT {_PAGE} FROM {_VISITS} WHERE v.id IN (SELECT value FROM json_each(?))"
    return list(map(Page._make, store.db.execute(sql, (as_json(visit_ids),))))


def latest_visit(store: Store, url: str) -> StoredVisit | None:
    return _visit(store, f"{_VISIT} AND v.ended_at = {FOREVER}", url)


def latest_good_visit(store: Store, url: str) -> StoredVisit | None:
    """Return the copy that a conditional request asks about, which outlives later failures."""
    good = "v.document_id IS NOT NULL AND v.final_url_id = v.url_id"
    return _visit(store, f"{_VISIT} AND {good} ORDER BY v.ended_at DESC LIMIT 1", url)


def fetched_with_credentials(store: Store, urls: Iterable[str]) -> set[str]:
    """Return those of the URLs whose last good version was fetched with credentials."""
    sql = f"""SELECT s.text FROM {_WANTED} WHERE (SELECT v.credentials FROM main.squeal_visit v
        WHERE v.url_id = s.id AND v.document_id IS NOT NULL ORDER BY v.ended_at DESC LIMIT 1) IS NOT NULL"""
    return {url for (url,) in store.rows(sql, (as_json(urls),))}


def recently_fetched_urls(store: Store) -> list[str]:
    rows = store.rows(
        "SELECT s.text FROM squeal_visit v CROSS JOIN squeal_string s ON s.id = v.final_url_id "
        "WHERE v.verdict = 'ok' AND NOT v.imported ORDER BY v.id DESC LIMIT 20"
    )
    return [url for (url,) in rows]


def _visit(store: Store, sql: str, url: str) -> StoredVisit | None:
    for *age, status, error, headers, document_id, hops, error_body in store.rows(sql, (url,)):
        headers, hops = json.loads(headers or "{}"), json.loads(hops or "[]")
        return StoredVisit(Age(*age), status, error, headers, document_id, hops, error_body)
    return None
