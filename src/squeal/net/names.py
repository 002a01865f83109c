"""Host names to addresses, and whether a name that fails is gone or the resolver is."""

from __future__ import annotations

import asyncio
import socket
import threading
import time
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
    no_such_name: bool = False  # and the resolver works, so the host is gone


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
        self._checking = asyncio.Lock()
        self._checked_at, self._works = 0.0, False  # when the resolver was last tried on a known name, and how it did

    async def resolve(self, host: str, confirm: bool = True) -> Sequence[str] | Unresolved:
        """Return a host's addresses. With `confirm`, "no such host" is believed only while other names resolve."""
        if is_address(host):
            return (host.strip("[]"),)
        if is_loopback(host):
            return ("127.0.0.1", "::1")  # RFC 6761: not the resolver's to decide
        return await self._answers.get(host, lambda: self._ask_and_confirm(host) if confirm else self._ask(host))

    def forget_failures(self) -> None:
        self._answers.forget(lambda answer: isinstance(answer, Unresolved))

    async def _ask_and_confirm(self, name: str) -> Sequence[str] | Unresolved:
        """Look a name up. Without a network some resolvers say that no name exists, so that answer needs a witness."""
        answer = await self._ask(name)
        if isinstance(answer, Unresolved) and answer.no_such_name and not await self._another_resolves(name):
            return Unresolved("host not found, and no other name has resolved: no network?")
        return answer

    async def _another_resolves(self, failed: str) -> bool:
        """Ask for a name that has resolved before. Only a look-up that began after the failure is evidence."""
        failed_at = time.monotonic()
        await asyncio.sleep(0)  # lets the rest of a batch start its look-ups
        if self._in_flight and not self._latest_resolved:
            self._settled.clear()
            await self._settled.wait()
        async with self._checking:  # the failures of one moment share a check
            if self._checked_at <= failed_at:
                self._checked_at, self._works = time.monotonic(), False
                for name in dict.fromkeys((self._latest_resolved, self._known_host())):
                    if name and name != failed and not (self._works or is_address(name) or is_loopback(name)):
                        self._works = not isinstance(await self._ask(name), Unresolved)
            return self._works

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
