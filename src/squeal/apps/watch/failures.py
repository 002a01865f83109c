"""Decide what a page that could not be read means for a watch. docs/watching.md gives the rules."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from squeal.apps.watch.comparing import Groups, Key, differing
from squeal.mining.soft_404 import is_login_page, may_be_error_title
from squeal.pages.problems import SHELL, STILL_EMPTY
from squeal.store.visits import Page
from squeal.store.watches import Failure

# Both are set by judgement: a deployment or a night's outage should pass without an alarm.
RUNS_UNTIL_BELIEVED = 3
_LONG_OUTAGE = 24 * 3600 * 1_000_000  # microseconds

# The causes that relations report are matched as text, because that is all that a job keeps of them.
_NOT_LOADED = re.compile(
    r"the page could not load (?!.*(?:HTTP 404|HTTP 410|robots\.txt))|the page was read unfinished"
    r"|nothing matched wait-for"
)
_HARMLESS = re.compile(
    r"nothing matches the selector|nothing matched the field|the feed is empty|its JSON has no array"
    r"|published is null|the page may have more|more-button"
)
_APOLOGY = re.compile(
    r"(?:down for|under|undergoing|scheduled) maintenance|maintenance mode|(?:service|temporarily) unavailable"
    r"|be (?:right back|back soon)|(?:server|database) error|bad gateway|^(?:maintenance|error)$",
    re.IGNORECASE,
)


class Reading(NamedTuple):
    """What a run made of one page."""

    page: Page
    title: str
    causes: list[str]  # the problems that the query's relations had with it, apart from those that are accepted


class Trouble(NamedTuple):
    """A reason not to take a page at its word."""

    cause: str
    may_be_answer: bool


def trouble_with(reading: Reading, last: Page | None, last_title: str) -> Trouble | None:
    """Judge a page, given the version that the watch last read, if it has read one."""
    page, title, causes = reading
    if page.verdict != "ok":
        return Trouble(page.error or page.verdict, may_be_answer=page.verdict == "gone")
    for cause in causes:
        if cause in (SHELL, STILL_EMPTY) or _NOT_LOADED.match(cause):
            return Trouble(cause, may_be_answer=False)
    if last is None or last.document_id == page.document_id:
        return None
    if is_login_page(page.addresses[-1]) and not is_login_page(last.addresses[-1]):
        return Trouble("a redirect to a sign-in page", may_be_answer=False)
    if _APOLOGY.search(title) and not _APOLOGY.search(last_title):
        return Trouble(f"its title has become {title!r}", may_be_answer=False)
    if may_be_error_title(title) and not may_be_error_title(last_title):
        return Trouble(f"its title has become {title!r}", may_be_answer=True)
    # A list may well run empty, but then the page keeps its title.
    doubts = [cause for cause in causes if title != last_title or not _HARMLESS.match(cause)]
    return Trouble(doubts[0], may_be_answer=True) if doubts else None


def continued(earlier: Failure | None, trouble: Trouble, at: int, is_baseline: bool) -> Failure:
    """Add one run to a page's failure. Runs of another kind of failure do not count towards believing this one."""
    in_baseline = is_baseline or bool(earlier and earlier.in_baseline)
    if earlier is None or earlier.may_be_answer != trouble.may_be_answer:
        return Failure(*trouble, at, 1, in_baseline)
    return Failure(*trouble, earlier.since, earlier.runs + 1, in_baseline)


def is_believable(failure: Failure, others_work: bool, at: int) -> bool:
    """Tell whether what looked like a failure has to be taken as the site's answer."""
    is_repeated = failure.runs >= RUNS_UNTIL_BELIEVED or failure.cause.startswith("HTTP 410")
    return failure.may_be_answer and is_repeated and (others_work or _is_long(failure, at))


def _is_long(failure: Failure, at: int) -> bool:
    return failure.runs >= RUNS_UNTIL_BELIEVED and at - failure.since >= _LONG_OUTAGE


def held_keys(
    old: Groups, new: Groups, failures: Mapping[str, Failure], last_read: Mapping[str, Page], at: int
) -> set[Key]:
    """Return the keys whose differences may be due to a failure, and so have to wait."""
    changed = set(differing(old, new))
    # Rows move between the pages of a list, so one that is missing may be on the page that failed.
    may_have_moved = {key for key in changed if len(new.get(key, ())) != 1}
    owners = _keys_by_own_value(old) | _keys_by_own_value(new)
    held: set[Key] = set()
    for url, failure in failures.items():
        last = last_read.get(url)
        has_lost_rows = last is not None and last.document_id is None  # its last good version was pruned
        if url in owners:
            held |= changed & {owners[url]}
        elif has_lost_rows or not (last or failure.in_baseline or _is_long(failure, at)):
            return changed
        elif not _is_long(failure, at):
            held |= may_have_moved
    return held


def _keys_by_own_value(groups: Groups) -> dict[object, Key]:
    """Map the values of each column that has no repeats to their rows' keys. A URL there is that row's own page."""
    rows = [(key, row) for key, group in groups.items() for row in group]
    columns: Iterable[str] = rows[0][1] if rows else ()
    found: dict[object, Key] = {}
    for column in columns:
        values = [(row[column], key) for key, row in rows if row[column] is not None]
        if len(by_value := dict(values)) == len(values):
            found |= by_value
    return found
