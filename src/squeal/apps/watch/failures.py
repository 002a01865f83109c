"""Decide what a page that could not be read means for a watch. docs/watching.md gives the rules."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from squeal.apps.watch.comparing import Groups, Key, differing
from squeal.document.problems import Kind
from squeal.mining.soft_404 import is_login_page, may_be_error_title
from squeal.pages.problems import Problem
from squeal.store.visits import Page
from squeal.store.watches import Failure

# Both are set by judgement: a deployment or a night's outage should pass without an alarm.
RUNS_UNTIL_BELIEVED = 3
_LONG_OUTAGE = 24 * 3600 * 1_000_000  # microseconds

_APOLOGY = re.compile(
    r"(?:down for|under|undergoing|scheduled) maintenance|maintenance mode|(?:service|temporarily) unavailable"
    r"|be (?:right back|back soon)|(?:server|database) error|bad gateway|^(?:maintenance|error)$"
    r"|something went wrong|try again later|an error (?:has )?occurred",
    re.IGNORECASE,
)


class Version(NamedTuple):
    """What is compared of two versions of a page, to tell an edit from an error page."""

    url: str  # after redirects
    title: str
    text: str
    has_table: bool  # false for every page if the query reads no tables


class Trouble(NamedTuple):
    """A reason not to take a page at its word."""

    cause: str
    may_be_answer: bool


def failure_of(page: Page, problems: Sequence[Problem]) -> Trouble | None:
    """Return the trouble with a page that failed, or that came only in part."""
    if page.verdict != "ok":
        return Trouble(page.error or page.verdict, may_be_answer=page.verdict == "gone")
    missing = [problem.cause for problem in problems if problem.kind == Kind.NOT_LOADED]
    return Trouble(missing[0], may_be_answer=False) if missing else None


def doubt_about(new: Version, last: Version, problems: Sequence[Problem]) -> Trouble | None:
    """Return the trouble with a page that works, but may be an error page in place of the version last read."""
    if last.has_table and not new.has_table:
        problems = [*problems, Problem(new.url, "it has no table any more", Kind.EMPTY)]
    if is_login_page(new.url) and not is_login_page(last.url):
        return Trouble("a redirect to a sign-in page", may_be_answer=False)
    if _APOLOGY.search(new.title) and not _APOLOGY.search(last.title):
        return Trouble(f"its title has become {new.title!r}", may_be_answer=False)
    # A page may report on the outage of something else, so these words count only in place of its content.
    has_lost_content = any(problem.kind != Kind.MINOR for problem in problems) or 2 * len(new.text) < len(last.text)
    if has_lost_content and (apology := _APOLOGY.search(new.text)) and not _APOLOGY.search(last.text):
        return Trouble(f"it says {apology[0]!r} in place of its content", may_be_answer=False)
    if may_be_error_title(new.title) and not may_be_error_title(last.title):
        return Trouble(f"its title has become {new.title!r}", may_be_answer=True)
    if last.text and not (new.text or new.title):
        return Trouble("the page is blank", may_be_answer=True)
    # A list may well run empty, but then the page keeps its title, apart from a count in it.
    keeps_title = re.sub(r"\d+", "", new.title) == re.sub(r"\d+", "", last.title)
    doubts = [problem for problem in problems if not (keeps_title and problem.kind in (Kind.EMPTY, Kind.MINOR))]
    return Trouble(doubts[0].cause, may_be_answer=True) if doubts else None


def continued(earlier: Failure | None, trouble: Trouble, at: int, is_baseline: bool) -> Failure:
    """Add one run to a page's failure. Runs of another kind of failure do not count towards believing this one."""
    in_baseline = is_baseline or bool(earlier and earlier.in_baseline)
    if earlier is None or earlier.may_be_answer != trouble.may_be_answer:
        return Failure(*trouble, at, 1, in_baseline)
    return Failure(*trouble, earlier.since, earlier.runs + 1, in_baseline)


def is_believable(failure: Failure, status: int | None, others_work: bool, at: int) -> bool:
    """Tell whether what looked like a failure has to be taken as the site's answer."""
    is_repeated = failure.runs >= RUNS_UNTIL_BELIEVED or status == 410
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
