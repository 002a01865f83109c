"""What to do after an attempt."""

from __future__ import annotations

from typing import NamedTuple

from squeal.net.pace import LONGEST_WAIT
from squeal.net.replies import Reply
from squeal.net.statuses import retry_after

_BACK_OFF = (0.2, 0.4)  # seconds before each retry; the host's delay applies as well
_PASSING_STATUSES = (429, 500, 502, 503, 504)


class Reaction(NamedTuple):
    retry_in: float | None = None
    host_pause: float | None = None  # set when the host is throttling us


_ACCEPT = Reaction()


def react(reply: Reply, dropped: bool, retries_made: int, now: float) -> Reaction:
    """`now` is the time of day, in seconds since 1970."""
    passing = dropped or reply.status in _PASSING_STATUSES
    if not passing and reply.status != 403:  # some APIs throttle with a 403 and Retry-After
        return _ACCEPT
    back_off = _BACK_OFF[retries_made] if passing and retries_made < len(_BACK_OFF) else None
    pause = retry_after(reply.headers, now)
    if pause is None and reply.status == 429:
        pause = back_off or _BACK_OFF[-1]
    if pause is not None and pause > LONGEST_WAIT:
        back_off = None
    return Reaction(back_off, pause)
