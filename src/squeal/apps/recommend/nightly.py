"""Run a cycle once a day."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from itertools import starmap

from squeal.apps.schedule import Clock as Clock
from squeal.apps.schedule import repeat
from squeal.errors import ProgrammingError
from squeal.store.recommendations import Recommendation

_DAY = timedelta(days=1)


@dataclass(frozen=True)
class Night:
    """What `watch_bookmarks` has done, and when it will go on, in local time."""

    recommendations: list[Recommendation] | None  # None if no cycle was due, or it failed
    error: Exception | None
    next_at: datetime


def time_of_day(text: str) -> time:
    if not (match := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", text)):
        raise ProgrammingError(f"{text!r} is not a time of day, such as 03:30")
    return time(int(match[1]), int(match[2]))


def next_after(moment: datetime, at: time) -> datetime:
    today = datetime.combine(moment.date(), at)
    return today if today > moment else today + _DAY


def nights(cycle: Callable[[], list[Recommendation]], last: datetime | None, at: time, clock: Clock) -> Iterator[Night]:
    """Yield each night's outcome for ever. One cycle makes up for all the nights missed since the `last`."""
    due = next_after(min(last, clock.now()), at) if last else clock.now()
    if due > clock.now():
        yield Night(None, None, due)
    yield from starmap(Night, repeat(cycle, due, lambda moment: next_after(moment, at), clock))
