"""Deciding when a page has finished drawing itself. Times are the page's own, without its waits for a host's pace."""

from __future__ import annotations

import time
from typing import NamedTuple

from squeal.browser.traffic import DATA, Exchange, Traffic

QUIET = 0.05  # seconds without a change, after which a page with nothing pending is done
QUIET_IF_EMPTY = 0.5  # the same for a page that shows nothing yet: a worker or a database may be at work
STALL = 1.5  # seconds without growth, after which changes are taken for a clock or a carousel
STALL_IF_EMPTY = 5.0
LONG_POLL = 5.0  # seconds after which a page that has content no longer waits for a request for data
MAX_GROWTH = 10.0  # seconds for which a page may keep growing while it awaits no request


class State(NamedTuple):
    """What `observe` in watch.js reports."""

    is_loaded: bool
    is_empty: bool  # or it says that it is loading
    size: int  # of its text
    elements: int
    quiet_for: float
    has_work_soon: bool  # a short timer, a request or a busy worker
    has_work: bool  # the same, or a longer timer
    matches: bool  # the selector that is waited for, if there is one
    protocol: str


class Settling:
    """Follows the states of a page from its start, or from one request for more, until it is done."""

    def __init__(self, traffic: Traffic) -> None:
        self.is_still_growing = False
        self._traffic = traffic
        self._most_text = self._most_elements = 0
        self._stalled = self._idle = 0.0
        self._requests_seen = len(traffic.exchanges)
        self._last_look = time.monotonic()

    def awaited(self, state: State) -> list[Exchange]:
        """Return the unanswered requests that the page's content may depend on."""
        unanswered = self._traffic.unanswered
        return unanswered if state.is_empty else [each for each in unanswered if not _is_background(each)]

    def is_done(self, state: State, had_requests: bool) -> bool:
        """`had_requests` tells whether any was in flight when the browser was asked for `state`."""
        now, new = time.monotonic(), self._traffic.exchanges[self._requests_seen :]
        elapsed, self._last_look = now - self._last_look, now
        self._requests_seen += len(new)
        has_grown = self._note_size(state)
        awaited = self.awaited(state)
        if any(not each.is_polling for each in (*new, *awaited)) or had_requests:
            self._stalled = 0
            return False
        self._idle += elapsed
        self._stalled = 0 if has_grown else self._stalled + elapsed
        if not state.matches or (not state.is_loaded and self._stalled < STALL_IF_EMPTY):
            return False
        if state.is_empty:
            expects_more = state.has_work or awaited or new
            is_at_rest = not expects_more and min(state.quiet_for, self._stalled) >= QUIET_IF_EMPTY
        else:
            is_at_rest = not state.has_work_soon and state.quiet_for >= QUIET
        if is_at_rest or self._stalled >= (STALL_IF_EMPTY if state.is_empty else STALL):
            return True
        self.is_still_growing = self._idle >= MAX_GROWTH
        return self.is_still_growing

    def _note_size(self, state: State) -> bool:
        has_grown = state.size > self._most_text or state.elements > self._most_elements
        self._most_text = max(self._most_text, state.size)
        self._most_elements = max(self._most_elements, state.elements)
        if has_grown:
            self._traffic.note_growth()
        return has_grown


def _is_background(exchange: Exchange) -> bool:
    is_held = exchange.sent_at is not None and time.monotonic() - exchange.sent_at > LONG_POLL
    return exchange.is_polling or (is_held and exchange.asked.kind in DATA)
