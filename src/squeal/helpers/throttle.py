"""When a service may next be asked. Times are arguments, so nothing here waits or reads a clock."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from squeal.helpers.helper import Rate


@dataclass
class Throttle:
    _requests: list[float] = field(default_factory=list)
    _paused_until: float = -math.inf

    def wait(self, rate: Rate | None, now: float) -> float:
        """The seconds until a request may start."""
        ready = self._paused_until
        if rate and len(self._requests) >= rate.requests:
            ready = max(ready, self._requests[-rate.requests] + rate.seconds)
        return max(0.0, ready - now)

    def record(self, rate: Rate, now: float) -> None:
        self._requests = [*self._requests, now][-rate.requests :]

    def pause(self, seconds: float, now: float) -> None:
        self._paused_until = max(self._paused_until, now + seconds)
