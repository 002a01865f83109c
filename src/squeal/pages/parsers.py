"""Parse bodies here while there are few, and in worker processes once that would hold up the fetching."""

from __future__ import annotations

import asyncio
import os
import pickle
import sys
import time
from collections import deque
from contextlib import suppress

from squeal.pages.content import read_content
from squeal.pages.worker import LENGTH, frame
from squeal.store.writer import Content

_START_WORKERS_AFTER = 0.15  # seconds spent parsing: about what starting one costs
_SMALL_BODY = 2000  # bytes; quicker to parse than to send
_MAX_WORKERS = 4  # one process doing HTTP and SQLite cannot feed more


class Parsers:
    def __init__(self) -> None:
        self._seconds_spent = 0.0
        self._tasks: list[asyncio.Task[None]] = []
        self._ready: dict[asyncio.subprocess.Process, deque[asyncio.Future[Content | None]]] = {}

    async def read(self, url: str, body: bytes, content_type: str | None, robots: str | None) -> Content:
        arguments = (url, body, content_type, robots)
        if len(body) < _SMALL_BODY:
            return read_content(*arguments)
        if self._ready:
            process, replies = min(self._ready.items(), key=lambda worker: len(worker[1]))
            assert process.stdin
            reply: asyncio.Future[Content | None] = asyncio.Future()
            replies.append(reply)
            process.stdin.write(frame(arguments))
            if content := await reply:
                return content
        began = time.perf_counter()
        content = read_content(*arguments)
        self._seconds_spent += time.perf_counter() - began
        if self._seconds_spent > _START_WORKERS_AFTER and not self._tasks:
            count = min(_MAX_WORKERS, (os.cpu_count() or 1) - 1)
            self._tasks = [asyncio.create_task(self._run_worker()) for _ in range(count)]
        return content

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _run_worker(self) -> None:
        """If a worker cannot start or is killed, its pages are parsed here instead."""
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "squeal.pages.worker"),
            stdin=pipe,
            stdout=pipe,
            stderr=asyncio.subprocess.DEVNULL,
            limit=2**24,
        )
        replies: deque[asyncio.Future[Content | None]] = deque()
        try:
            await _receive(process)
            self._ready[process] = replies
            while content := await _receive(process):
                if not (reply := replies.popleft()).done():
                    reply.set_result(content)
        finally:
            self._ready.pop(process, None)
            for reply in replies:
                if not reply.done():
                    reply.set_result(None)
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate(b"")


async def _receive(process: asyncio.subprocess.Process) -> Content:
    assert process.stdout
    (length,) = LENGTH.unpack(await process.stdout.readexactly(LENGTH.size))
    content: Content = pickle.loads(await process.stdout.readexactly(length))
    return content
