"""Host names to addresses, and whether a name that fails is gone or the resolver is."""

from __future__ import annotations

import asyncio
import socket
import threading
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future
from typing import NamedTuple

from squeal.net.addresses import is_address, is_loopback
from squeal.net.memo import Memo

LookUp = Callable[[str], Awaitable[Sequence[str]]]

_NO_SUCH_NAME = {socket.EAI_NONAME, getattr(socket, "EAI_NODATA", socket.EAI_NONAME)}
_AT_ONCE = 64


class Unresolved(NamedTuple):
    reason: str
    no_such_name: bool = False


class Names:
    def __init__(self, look_up: LookUp, known_host: Callable[[], str | None], timeout: float) -> None:
        self._look_up = look_up
        self._known_host = known_host
        self._timeout = timeout
        self._answers: Memo[Sequence[str] | Unresolved] = Memo(size=4096, lifetime=60)
        self._slots = asyncio.Semaphore(_AT_ONCE)
        self._in_flight = 0
        self._latest_resolved: str | None = None
        self._settled = asyncio.Event()  # a name has resolved, or none is left in flight

    async def resolve(self, host: str) -> Sequence[str] | Unresolved:
        if is_address(host):
            return (host.strip("[]"),)
        if is_loopback(host):
            return ("127.0.0.1", "::1")  # RFC 6761: not the resolver's to decide
        return await self._answers.get(host, lambda: self._ask(host))

    async def others_resolve(self) -> bool:
        """Tell whether any other name resolves. Without a network, some resolvers say that no name exists."""
        await asyncio.sleep(0)  # lets the rest of a batch start its look-ups
        if self._in_flight and not self._latest_resolved:
            self._settled.clear()
            await self._settled.wait()
        # A success that has left the memo is tried again, as the network may have gone since.
        return await self._resolves(self._latest_resolved) or await self._resolves(self._known_host())

    def forget_failures(self) -> None:
        self._answers.forget(lambda answer: isinstance(answer, Unresolved))

    async def _resolves(self, host: str | None) -> bool:
        if not host or is_address(host) or is_loopback(host):
            return False
        return not isinstance(await self.resolve(host), Unresolved)

    async def _ask(self, name: str) -> Sequence[str] | Unresolved:
        self._in_flight += 1
        if self._latest_resolved == name:
            self._latest_resolved = None
        try:
            async with self._slots, asyncio.timeout(self._timeout):
                addresses = await self._look_up(name)
        except TimeoutError:
            return Unresolved(f"no answer to the name look-up within {self._timeout:g} s")
        except OSError as error:
            if isinstance(error, socket.gaierror) and error.errno in _NO_SUCH_NAME:
                return Unresolved("no such host", no_such_name=True)
            return Unresolved(f"name look-up failed: {error.strerror or error}")
        else:
            self._latest_resolved = name
            return addresses
        finally:
            self._in_flight -= 1
            if self._latest_resolved or not self._in_flight:
                self._settled.set()


async def system_look_up(name: str) -> Sequence[str]:
    """Look a name up in a daemon thread: asyncio's pool is small, and a stuck look-up there delays exit."""
    answer: Future[Sequence[str]] = Future()
    answer.set_running_or_notify_cancel()

    def look_up() -> None:
        try:
            # As bytes, the name skips Python's IDNA codec, which rejects some that browsers accept.
            found = socket.getaddrinfo(name.encode(), None, type=socket.SOCK_STREAM)
        except OSError as error:
            answer.set_exception(error)
        else:
            answer.set_result([str(address[0]) for *_, address in found])

    threading.Thread(target=look_up, daemon=True).start()
    return await asyncio.wrap_future(answer)
