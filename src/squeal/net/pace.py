"""When one host may next be asked. Times are arguments, so nothing here waits or reads a clock."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Protocol

LONGEST_WAIT = 60.0  # seconds; a host that asks for more rests, and its URLs are blocked meanwhile
_DEFAULT_DELAY = 0.5  # seconds; this and the other limits here were chosen by judgement
_THROTTLED_URLS_BEFORE_REST = 5
_ORDINARY = 1.0  # seconds that any host may take to answer, or ask for between requests


def delay_for(configured: float | None, loopback: bool) -> float:
    if configured is not None:
        return configured
    return 0.0 if loopback else _DEFAULT_DELAY


class SharedPace(Protocol):
    """The record by which several processes keep to one pace for each host."""

    def claim(self, authority: str, gap: float, longest_wait: float) -> float:
        """Take the host's next turn and return 0, or return the seconds until another try may succeed."""

    def note_start(self, authority: str) -> None: ...

    def note_pause(self, authority: str, seconds: float) -> None: ...


class WaitBudget:
    """The time that a job may still lose to each slow host, for pages that its answer can do without.

    Only what a wait or a response takes beyond the ordinary counts, so no number of quick pages uses it up.
    """

    def __init__(self, seconds: float) -> None:
        self._left: defaultdict[str, float] = defaultdict(lambda: seconds)

    def allows_wait(self, authority: str, wait: float, own_delay: float) -> bool:
        """Tell whether a wait for the host can be afforded, and count it if so. Our `own_delay` is not its fault."""
        lost = max(0, wait - max(_ORDINARY, own_delay))
        if lost > self._left[authority]:
            return False
        self._left[authority] -= lost
        return True

    def note_response(self, authority: str, seconds: float) -> None:
        self._left[authority] -= max(0, seconds - _ORDINARY)


@dataclass(slots=True)
class Pace:
    delay: float
    crawl_delay: float = 0.0
    last_start: float = -math.inf
    paused_until: float = -math.inf
    resting_until: float = -math.inf
    rest_reason: str = ""
    throttled_in_a_row: int = 0

    @property
    def gap(self) -> float:
        return max(self.delay, self.crawl_delay)

    def wait(self, now: float) -> float:
        """Return the seconds until a request may start."""
        return max(0.0, self.last_start + self.gap - now, self.paused_until - now, self.resting_until - now)

    def refusal(self, now: float) -> str | None:
        """Return the reason to give up, if the wait is too long to sit through."""
        if now < self.resting_until:
            return f"{self.rest_reason}; it is left alone for now"
        if self.crawl_delay > max(LONGEST_WAIT, self.delay) and now < self.last_start + self.crawl_delay:
            return f"robots.txt asks for a Crawl-delay of {self.crawl_delay:g} s, too long to wait for"
        return None

    def why_slow(self, now: float) -> str:
        if now < max(self.paused_until, self.resting_until):
            return "it asked for a pause"
        if self.crawl_delay > max(_ORDINARY, self.delay):
            return f"its robots.txt asks for a Crawl-delay of {self.crawl_delay:g} s"
        return "it takes long to answer"

    def pause(self, seconds: float, now: float) -> None:
        if seconds > LONGEST_WAIT:
            self._rest(now + seconds, f"the host asked for a wait of {seconds:.0f} s (Retry-After)")
        else:
            self.paused_until = max(self.paused_until, now + seconds)

    def finish_url(self, throttled: bool, now: float) -> None:
        """Note how a URL ended, after its retries."""
        self.throttled_in_a_row = self.throttled_in_a_row + 1 if throttled else 0
        if self.throttled_in_a_row >= _THROTTLED_URLS_BEFORE_REST:
            self._rest(now + LONGEST_WAIT, f"the host throttled {self.throttled_in_a_row} URLs in a row")
            self.throttled_in_a_row = 0

    def _rest(self, until: float, reason: str) -> None:
        if until > self.resting_until:
            self.resting_until, self.rest_reason = until, reason
