"""Whether to try a request again, and whether to leave its host alone for a while."""

from __future__ import annotations

from typing import NamedTuple

from squeal.net.pace import LONGEST_WAIT
from squeal.net.replies import Reply
from squeal.net.statuses import retry_after

_BACK_OFF = (0.2, 0.4)  # seconds before each retry; the host's delay applies as well
_TRANSIENT_STATUSES = (408, 429, 500, 502, 503, 504)


class RetryDecision(NamedTuple):
    retry_in: float | None = None
    host_pause: float | None = None  # set when the host is throttling us


_ACCEPT = RetryDecision()


def decide_retry(reply: Reply, dropped: bool, retries_made: int, now: float) -> RetryDecision:
    """Decide what follows an attempt. `now` is the time of day, in seconds since 1970."""
    transient = dropped or reply.status in _TRANSIENT_STATUSES
    if not transient and reply.status != 403:  # some APIs throttle with a 403 and Retry-After
        return _ACCEPT
    back_off = _BACK_OFF[retries_made] if transient and retries_made < len(_BACK_OFF) else None
    pause = retry_after(reply.headers, now)
    if pause is None and reply.status == 429:
        pause = back_off or _BACK_OFF[-1]
    if pause is not None and pause > LONGEST_WAIT:
        back_off = None
    return RetryDecision(back_off, pause)
