"""A bounded memory of recent answers, each worked out once however many tasks want it."""

from __future__ import annotations

import asyncio
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

Answer = TypeVar("Answer")


class Memo(Generic[Answer]):
    """The first task to ask does the work itself. If it is cancelled, one that was waiting takes over."""

    def __init__(self, size: int, lifetime: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._size = size
        self._lifetime = lifetime
        self._clock = clock
        self._answers: OrderedDict[str, tuple[float, Answer]] = OrderedDict()
        self._pending: dict[str, asyncio.Event] = {}

    async def get(self, key: str, work_out: Callable[[], Awaitable[Answer]]) -> Answer:
        while pending := self._pending.get(key):
            await pending.wait()
        known = self._answers.get(key)
        if known and self._clock() < known[0]:
            self._answers.move_to_end(key)
            return known[1]
        self._pending[key] = asyncio.Event()
        try:
            answer = await work_out()
        finally:
            self._pending.pop(key).set()
        self._answers[key] = self._clock() + self._lifetime, answer
        self._answers.move_to_end(key)
        if len(self._answers) > self._size:
            self._answers.popitem(last=False)
        return answer

    def forget(self, unwanted: Callable[[Answer], bool]) -> None:
        for key in [key for key, (_, answer) in self._answers.items() if unwanted(answer)]:
            del self._answers[key]
