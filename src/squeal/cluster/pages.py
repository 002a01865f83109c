"""Get pages: from the lake where they are fresh, from the Web within the budget, and `skipped` beyond it."""

from __future__ import annotations

from typing import NamedTuple

from squeal.cluster import redirects, responses, storing
from squeal.cluster.fetch_task import FetchTask
from squeal.cluster.hosts import by_host, dealt_to_tasks
from squeal.cluster.lake import Lake, ddl, select_list
from squeal.cluster.session import for_executors
from squeal.cluster.sql.values import quoted
from squeal.errors import NotSupportedError
from squeal.formats.lake.layout import TABLES
from squeal.net import logins
from squeal.pages.job import Job
from squeal.pages.policy import DEFAULT_MAX_AGE, RETRIED
from squeal.settings import Settings

PAGE = TABLES["page"] | {"batch": "string"}


class _Fetched(NamedTuple):
    view: str  # of responses
    requested: int
    redirects: int


class LakePages:
    """Gets the pages of one job. It is to a lake what `pages.Pages` is to the store."""

    def __init__(self, lake: Lake, job: Job) -> None:
        self._lake, self._job = lake, job
        self._unstored: list[str] = []  # views of the pages that have a row for this job only

    def get(self, wanted: str, followed: bool) -> None:
        """Make sure that the view `wanted`, of distinct URLs, has its pages.

        `followed` pages show in an unbound `link` from now on.
        """
        lake, job = self._lake, self._job
        if job.policy.stored_only:
            return
        unsettled = "".join(f" ANTI JOIN {view} USING (url)" for view in self._unstored)
        states, (reused, due, refused, failed, unfollowed) = lake.checkpoint_with(
            f"""SELECT url, checked_at, followed, verdict, final_url, CASE WHEN {self._is_fresh()} THEN 'reused'
                WHEN refusal IS NULL THEN 'due' ELSE 'refused' END AS state, refusal
            FROM (SELECT url, squeal_why_refused(url) AS refusal FROM {wanted}{unsettled})
            LEFT JOIN {lake.table("page")} p USING (url)""",
            *(f"count_if(state = '{state}')" for state in ("reused", "due", "refused")),
            "count_if(state = 'reused' AND verdict <> 'ok')",
            "count_if(state = 'reused' AND NOT followed)",
        )
        job.tally.reused += reused
        job.tally.failed += failed + refused
        if refused:
            self._keep_unstored(f"{states} WHERE state = 'refused'", "refused", "refusal")
        if followed and unfollowed:
            self._follow(f"(SELECT final_url AS url FROM {states} WHERE state = 'reused' AND NOT followed)")
        waiting = f"SELECT url FROM {states} WHERE state = 'due'"
        allowed = min(due, job.fetches_left) if job.policy.may_fetch else 0
        batch = f"({waiting} ORDER BY checked_at, url LIMIT {allowed})" if allowed < due else f"({waiting})"
        if allowed < due:
            job.state.skipped[job.policy.why_skipped] += due - allowed
            self._keep_unstored(f"({waiting}) ANTI JOIN {batch} USING (url)", "skipped", quoted(job.policy.why_skipped))
        if allowed:
            self._fetch(batch, allowed, followed)

    def view(self) -> str:
        """Return a view of the lake's pages as this job sees them."""
        sql = f"SELECT * FROM {self._lake.table('page')}"
        for unstored in self._unstored:
            sql = f"SELECT * FROM ({sql}) ANTI JOIN {unstored} USING (url) UNION ALL SELECT * FROM {unstored}"
        return self._lake.view(sql)

    def _is_fresh(self) -> str:
        """Return `Policy.is_fresh` as a Spark SQL condition on a page `p`."""
        policy, settings = self._job.policy, self._job.settings
        max_age = DEFAULT_MAX_AGE if settings.max_age is None else settings.max_age
        oldest = responses.timestamp(max(0, policy.command_began - int(max_age * 1_000_000)))
        return f"""CASE WHEN p.verdict IS NULL THEN false WHEN {not settings.uses_network} THEN true
            WHEN p.imported AND {policy.refetch_imports} THEN false
            WHEN p.imported AND {settings.max_age is None} THEN true
            WHEN p.size_limit < {settings.maxpage} THEN false
            WHEN NOT p.imported AND p.checked_at >= '{responses.timestamp(policy.command_began)}' THEN true
            ELSE p.verdict NOT IN {RETRIED} AND p.checked_at > '{oldest}' END"""

    def _keep_unstored(self, source: str, verdict: str, error: str) -> None:
        columns = select_list(PAGE, {"url": "url", "verdict": f"'{verdict}'", "error": error})
        self._unstored.append(self._lake.view(f"SELECT {columns} FROM {source}"))

    def _follow(self, landings: str) -> None:
        lake = self._lake
        new, count = lake.checkpoint(
            f"SELECT DISTINCT url FROM {landings} ANTI JOIN {lake.table('_followed')} USING (url)"
        )
        if count:
            with lake.writing() as write:
                write.add("_followed", f"SELECT url FROM {new}")

    def _fetch(self, batch: str, size: int, followed: bool) -> None:
        lake, job = self._lake, self._job
        job.tally.waiting = size
        job.on_fetching(job.tally)
        notes: list[str] = []  # the SQL for the new rows of `_host`

        def fetch(wanted: str) -> _Fetched:
            fetched = self._on_executors(wanted, size, " UNION ALL ".join([_notes(lake.table("_host")), *notes]))
            notes.append(_notes(fetched.view))
            return fetched

        def fetch_targets(targets: str) -> str:
            return lake.view(f"SELECT {_not_asked()} FROM {fetch(targets).view}")

        first = fetch(batch)
        if first.redirects:
            pages = redirects.follow_redirects(lake, first.view, self._is_fresh(), fetch_targets)
        else:
            pages = redirects.direct_pages(first.view)
        with lake.writing() as write:
            written = storing.write_pages(lake, write, pages, followed)
            write.add("_host", " UNION ALL ".join(notes))
        asked = f"{written.view} WHERE is_asked"
        if written.left_out:
            shown = ("url", "checked_at", "final_url", "status", "verdict", "error", "content_type", "headers")
            columns = select_list(PAGE, {name: name for name in shown})
            self._unstored.append(lake.view(f"SELECT {columns} FROM {asked} AND NOT is_newer"))
        if followed and written.landed_on_stored:
            self._follow(f"(SELECT final_url AS url FROM {asked} AND is_stored AND verdict = 'ok')")
        job.state.fetches += first.requested
        job.tally.fetched += first.requested
        job.tally.failed += written.failed
        job.tally.waiting = 0

    def _on_executors(self, wanted: str, size: int, notes: str) -> _Fetched:
        """Fetch about `size` URLs. A host is one row, so one task has all its URLs.

        The rows go into files first. After a shuffle, losing an executor would make Spark start the whole stage again
        while its other tasks were still running, and those hosts would be asked twice as often.
        """
        lake, job = self._lake, self._job
        tasks = lake.spark.sparkContext.defaultParallelism
        dealt = lake.spark.sql(dealt_to_tasks(by_host(wanted, notes), tasks, size))
        hosts = lake.saved(dealt.repartitionById(tasks, "task"))
        written_hosts, settings = frozenset(job.written_hosts.all()), _without_credentials(job)
        task = FetchTask(settings, written_hosts, self._host_that_resolved(notes), lake.open_transport, job.typed_urls)
        found = hosts.mapInArrow(task, ddl(responses.COLUMNS))
        view, totals = lake.checkpoint_with(found, "count_if(requested AND is_asked)", "count(next_url)")
        return _Fetched(view, *totals)

    def _host_that_resolved(self, notes: str) -> str | None:
        if self._job.settings.proxy or not self._lake.has("_host"):
            return None
        latest = self._lake.rows(
            f"""SELECT parse_url(origin, 'HOST') FROM ({notes})
            WHERE origin RLIKE '[.][a-z]+$' AND robots_at IS NOT NULL ORDER BY robots_at DESC LIMIT 1"""
        )
        return latest[0][0] if latest else None


def _without_credentials(job: Job) -> Settings:
    """Return the settings for the executors. Credentials are refused, as a lake could not tell a private page."""
    settings = job.settings
    if settings.send_header or settings.cookies:
        raise NotSupportedError("a cluster does not use send-header or cookies: unset them, or fetch without it")
    if any(site.headers or site.cookies for site in settings.sites) or logins.saved_files():
        job.notice("a cluster fetches without your logins, and without the headers and cookies of config.toml")
    return for_executors(settings)


def _notes(found: str) -> str:
    return f"SELECT {', '.join(TABLES['_host'])} FROM {found} WHERE origin IS NOT NULL"


def _not_asked() -> str:
    return ", ".join("false AS is_asked" if name == "is_asked" else name for name in responses.COLUMNS)
