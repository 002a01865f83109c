"""Parse bodies here while they are few and small, and in worker processes otherwise."""

from __future__ import annotations

import asyncio
import pickle
import time
from collections import deque
from contextlib import suppress

from squeal.document.isolation import TOO_MUCH_MEMORY, cause_of_death
from squeal.document.readers import needs_worker
from squeal.document.worker import COMMAND, HEADER_SIZE, frame, length_in, usable_cores
from squeal.pages.content import try_read_content
from squeal.store.writer import Content

_START_WORKERS_AFTER = 0.15  # seconds spent parsing: about what starting one costs
_BYTES_FOR_ONE_WORKER = 5_000_000  # bodies that take about as long to parse
_MANY_PAGES = 200  # so many are worth a worker, however small they are
_SMALL_BODY = 500  # bytes; quicker to parse than to send
_LARGE_BODY = 250_000  # bytes; could stall the requests in flight, or be crafted to fill the memory
_PIPE_SIZE = 2**20  # enough pages to keep a worker busy while this process writes a batch
_MAX_BACKLOG = 8_000_000  # bytes of bodies that wait to be parsed
_MAX_WORKERS = 4  # one process doing HTTP and SQLite cannot feed more
_WARM_UP = ("http://localhost/", b"<p>", "text/html", None)  # which has a worker import all that it needs

_Arguments = tuple[str, bytes, str | None, str | None]


class _NotBegun(Exception):
    """The worker could not start, or died before it came to this body."""


class _Worker:
    def __init__(self) -> None:
        self.replies: deque[asyncio.Future[Content | str]] = deque()
        self.started: asyncio.Future[asyncio.StreamWriter | None] = asyncio.Future()
        self.task = asyncio.create_task(self._run())

    @property
    def is_ready(self) -> bool:
        return self.started.done() and not self.task.done()

    async def read(self, arguments: _Arguments) -> Content | str:
        """Have the worker parse a body. Raise ChildProcessError, with the cause, if it died on that body."""
        requests = self.started.result() if self.started.done() else await asyncio.shield(self.started)
        if requests is None or self.task.done():
            raise _NotBegun
        reply: asyncio.Future[Content | str] = asyncio.Future()
        self.replies.append(reply)
        requests.write(frame((try_read_content, arguments)))
        return await reply

    async def _run(self) -> None:
        pipe, process = asyncio.subprocess.PIPE, None
        try:
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                process = await asyncio.create_subprocess_exec(
                    *COMMAND,
                    stdin=pipe,
                    stdout=pipe,
                    stderr=asyncio.subprocess.DEVNULL,
                    limit=2**24,
                    pipesize=_PIPE_SIZE,
                )
                assert process.stdin
                process.stdin.write(frame((try_read_content, _WARM_UP)))
                await _receive(process)
                self.started.set_result(process.stdin)
                await self._pass_replies(process)
        finally:
            if not self.started.done():
                self.started.set_result(None)
            self._fail_replies()
            if process:
                with suppress(ProcessLookupError):
                    process.kill()
                await process.communicate(b"")
                self._fail_replies()

    async def _pass_replies(self, process: asyncio.subprocess.Process) -> None:
        with suppress(EOFError):
            while True:
                content = await _receive(process)
                if not (reply := self.replies.popleft()).done():
                    reply.set_result(content)
        cause = cause_of_death(await process.wait())
        if self.replies and not (reply := self.replies.popleft()).done():  # it takes the bodies in order
            reply.set_exception(ChildProcessError(cause))

    def _fail_replies(self) -> None:
        while self.replies:
            if not (reply := self.replies.popleft()).done():
                reply.set_exception(_NotBegun())


class Parsers:
    def __init__(self, in_parallel: bool = True) -> None:
        self._spare_cores = min(_MAX_WORKERS, usable_cores()) if in_parallel else 0
        self._seconds_spent, self._bytes_read = 0.0, 0
        self._turn = asyncio.Lock()
        self._workers: list[_Worker] = []
        self._backlog = 0
        self.has_room = asyncio.Event()  # clear while bodies come faster than they are parsed
        self.has_room.set()

    def expect(self, pages: int) -> None:
        """Start a worker now if many pages are to come, so that it is ready when the first replies are."""
        if pages >= _MANY_PAGES and self._spare_cores > 1 and not self._workers:
            self._workers.append(_Worker())

    async def read(self, url: str, body: bytes, content_type: str | None, robots: str | None) -> Content | str:
        """Return the content of a body, or the reason why there is none."""
        self._bytes_read += len(body)
        share = min(len(body), _MAX_BACKLOG // _MAX_WORKERS)  # one large, slow PDF must not stop all the fetching
        self._add_to_backlog(share)
        try:
            return await self._read((url, body, content_type, robots))
        finally:
            self._add_to_backlog(-share)

    async def close(self) -> None:
        for worker in self._workers:
            worker.task.cancel()
        await asyncio.gather(*(worker.task for worker in self._workers), return_exceptions=True)

    def _add_to_backlog(self, size: int) -> None:
        self._backlog += size
        if self._backlog > _MAX_BACKLOG:
            self.has_room.clear()
        else:
            self.has_room.set()

    async def _read(self, arguments: _Arguments) -> Content | str:
        _, body, content_type, _ = arguments
        is_native, may_retry = needs_worker(body, content_type), True
        while worker := self._worker_for(len(body), is_native):
            try:
                return await worker.read(arguments)
            except ChildProcessError as error:
                # The system may have killed the worker for memory that something else took.
                if not may_retry or str(error) != TOO_MUCH_MEMORY:
                    return str(error)
                may_retry = False
            except _NotBegun:
                if not worker.started.result():  # one that cannot start is no fault of the page
                    break
                await asyncio.wait([worker.task])
        # One page for each turn of the loop, so that a burst of replies does not hold up the next requests.
        async with self._turn:
            await asyncio.sleep(0)
            began = time.perf_counter()
            content = try_read_content(*arguments)
            self._seconds_spent += time.perf_counter() - began
        return content

    def _worker_for(self, size: int, is_native: bool) -> _Worker | None:
        if size < _SMALL_BODY and not is_native:
            return None
        self._workers = [worker for worker in self._workers if not worker.task.done()]
        is_required = is_native or size >= _LARGE_BODY
        needs_another = bool(self._workers) and (is_native or self._bytes_read > _BYTES_FOR_ONE_WORKER)
        is_busy = needs_another or self._seconds_spent > _START_WORKERS_AFTER
        wanted = max(is_required, self._spare_cores if is_busy else 0)
        self._workers += [_Worker() for _ in range(wanted - len(self._workers))]
        usable = [worker for worker in self._workers if is_required or (worker.is_ready and self._spare_cores)]
        return min(usable, key=lambda worker: len(worker.replies), default=None)


async def _receive(process: asyncio.subprocess.Process) -> Content | str:
    assert process.stdout
    length = length_in(await process.stdout.readexactly(HEADER_SIZE))
    content: Content | str = pickle.loads(await process.stdout.readexactly(length))
    return content
