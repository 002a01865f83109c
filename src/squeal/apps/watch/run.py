"""One run of a watch: answer its query, compare the rows with the baseline, record the changes and deliver them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import Any

from squeal.apps.watch import comparing, delivery
from squeal.apps.watch.answering import Answer, Answerer
from squeal.apps.watch.comparing import Groups, RowChange, differing, grouped, with_keys_from
from squeal.apps.watch.failures import RUNS_UNTIL_BELIEVED, held_keys
from squeal.apps.watch.query import Query
from squeal.errors import ProgrammingError, did_you_mean
from squeal.pages.job import Job
from squeal.pages.problems import Problem, summarize
from squeal.relations.relation import Context
from squeal.store import watches
from squeal.store.database import now
from squeal.store.watches import Baseline
from squeal.wording import counted, some_of


@dataclass(frozen=True)
class WatchRun:
    """What one run of a watch found. `columns` and `rows` are its `changes` as a table."""

    name: str
    columns: list[str] = field(default_factory=list)
    rows: list[tuple[Any, ...]] = field(default_factory=list)
    changes: list[RowChange] = field(default_factory=list)
    is_baseline: bool = False  # whether this run recorded the baseline
    failures: list[str] = field(default_factory=list)  # of fetches and deliveries


@dataclass(frozen=True)
class WatchCycle:
    """What `watch_every` has done, and when it will go on."""

    run: WatchRun | None  # None if it ended in an error
    error: Exception | None
    next_at: datetime


def run_watch(
    context: Context, query: Query, key: Sequence[str], name: str, feed: Path | None, webhook: str | None
) -> WatchRun:
    job, store = context.job, context.store
    store.require_writable()
    if job.settings.as_of:
        raise ProgrammingError("a watch looks at the present, so it cannot run with as-of")
    with _lease(store.path, name) as is_ours:
        if not is_ours:
            job.notice(f"another process is running the watch {name}, and will report its changes")
            return WatchRun(name)
        run = _check(context, query, key, name, is_for_webhook=bool(webhook))
        if webhook:
            delivery.call_webhook(context, name, webhook)
        if feed:
            delivery.write_feed(context, name, feed)
        with store.writing():
            watches.set_failure(store, name, "; ".join(job.partial_reasons) or None)
    return replace(run, failures=job.partial_reasons)


def forget_watch(context: Context, name: str) -> None:
    known = [watch.name for watch in watches.listed(context.store)]
    if name not in known:
        raise ProgrammingError(f"no such watch: {name}{did_you_mean(name, known)}")
    with _lease(context.store.path, name) as is_ours:
        if not is_ours:
            raise ProgrammingError(f"another process is running the watch {name}; stop that first")
        watches.forget(context.store, name)


@contextmanager
def _lease(store_path: Path, name: str) -> Iterator[bool]:
    """Give whether this process may use the watch. It does not wait, or slow runs from cron would pile up."""
    from filelock import FileLock, Timeout

    lock = FileLock(f"{store_path.resolve()}-watch-{sha256(name.encode()).hexdigest()[:16]}")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        is_ours = False
    else:
        is_ours = True
    try:
        yield is_ours
    finally:
        lock.release()


def _check(context: Context, query: Query, wanted_key: Sequence[str], name: str, is_for_webhook: bool) -> WatchRun:
    job, store, at = context.job, context.store, now()
    stored = watches.load(store, name)
    old = stored.baseline if stored else Baseline()
    answerer = Answerer(context, query, old, at)
    first_rows = answerer.run()
    columns, key = query.columns, comparing.key_columns(wanted_key, query.columns)
    comparable = old if (set(old.columns), set(old.key)) == (set(columns), set(key)) else Baseline()

    answer = answerer.settle(first_rows, comparable)
    remarks = _remarks(job, answer)
    _report_failures(job, answer, comparable)
    changes: list[RowChange] = []
    if answer.is_usable:
        before, after = grouped(comparable.rows, key), grouped(answer.rows, key)
        _report_odd_keys(job, before, after, key)
        if comparable.columns:
            before = _with_late_pages(job, answerer, answer, comparable, before, after)
            after = _holding_back(job, answer, comparable, before, after, at)
            changes = list(comparing.compare(before, after, key))
            if stored and (stored.query, stored.parameters) != (query.text, query.parameters):
                job.notice(f"the query of the watch {name} was edited; its rows are compared with the earlier ones")
        else:
            why = "its columns or its key changed, so a new" if old.columns else "this is its first run, so the"
            job.notice(f"watch {name}: {why} baseline is recorded ({counted(len(answer.rows), 'row')})")
        rows = [row for group in after.values() for row in group]
        new = Baseline(
            columns, key, rows, answer.pages, answer.failures | answer.believed, remarks, job.state.selectors
        )
    else:
        job.mark_partial("nothing was compared" if comparable.columns else "no baseline was recorded")
        new = old
    with store.writing():
        watches.save(store, name, query.text, query.parameters, new, at)
        watches.add_changes(store, name, changes, at, is_undelivered=is_for_webhook)
    table = [comparing.as_row(change, columns) for change in changes]
    is_baseline = answer.is_usable and not comparable.columns
    return WatchRun(name, comparing.header(columns, key), table, changes, is_baseline)


def _with_late_pages(
    job: Job, answerer: Answerer, answer: Answer, baseline: Baseline, before: Groups, after: Groups
) -> Groups:
    """Add to the baseline the rows of the pages that failed when it was recorded, and can now be read."""
    late = {
        url: failure
        for url, failure in baseline.failures.items()
        if failure.in_baseline and not failure.is_believed and url not in answer.failures | answer.believed
    }
    if pages := {url: failure for url, failure in late.items() if url in answer.pages}:
        keys = differing(grouped(answerer.rows_if_failing(pages), baseline.key), after)
    elif any(url not in job.state.pages for url in late) and not job.state.pages:  # it was a sitemap
        keys = [key for key in after if key not in before]
    else:
        return before
    job.notice(f"the baseline now includes {some_of(list(pages or late), 3)}, which could not be read before")
    return with_keys_from(before, after, keys)


def _holding_back(job: Job, answer: Answer, baseline: Baseline, before: Groups, after: Groups, at: int) -> Groups:
    if held := held_keys(before, after, answer.failures, baseline.pages, at):
        job.notice(f"held back until the pages can be read: {counted(len(held), 'row')} that may have changed")
    return with_keys_from(after, before, held)


def _remarks(job: Job, answer: Answer) -> frozenset[tuple[str, str]]:
    """Return the problems of the pages that the rows were read from, which are no news from now on."""
    read = {address for page in answer.pages.values() if page.document_id for address in page.addresses}
    return frozenset((url, cause) for url, cause, _ in job.state.problems if url in read)


def _report_failures(job: Job, answer: Answer, baseline: Baseline) -> None:
    """Make the failures reasons for a partial answer. Any other problem gets a notice, and only once."""
    state, troubled = job.state, answer.failures | answer.believed
    state.problems = {
        one: None for one in state.problems if one.url not in troubled and (one.url, one.cause) not in baseline.remarks
    }
    for sentence in summarize(Problem(url, failure.cause) for url, failure in answer.failures.items()):
        job.mark_partial(sentence)
    known = {url for url, failure in baseline.failures.items() if failure.is_believed}
    for sentence in summarize(Problem(url, one.cause) for url, one in answer.believed.items() if url not in known):
        job.notice(f"{sentence}; from now on that is taken as the site's answer")
    if answer.is_usable and any(failure.may_be_answer for failure in answer.failures.values()):
        job.notice(f"a page that is gone or empty counts as failed for at least {RUNS_UNTIL_BELIEVED - 1} runs")


def _report_odd_keys(job: Job, before: Groups, after: Groups, key: Sequence[str]) -> None:
    """Warn of the keys that several rows have come to share, and of a new one with a null."""
    names = ", ".join(key)
    if shared := [values for values, rows in after.items() if len(rows) > 1 >= len(before.get(values, ()))]:
        examples = some_of([" ".join(map(repr, values)) for values in shared], 3)
        job.notice(f"different rows have a duplicate key ({names}): {examples}; add a column that tells them apart")
    if any(None in values and values not in before for values in after):
        job.notice(f"the key ({names}) is null in some rows; null counts as a value like any other")
