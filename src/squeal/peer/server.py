"""The peer's HTTP server. It has one route, which needs the group's key."""

from __future__ import annotations

import asyncio
import secrets
import ssl
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import NamedTuple

from aiohttp import web

from squeal.errors import Error, OperationalError, ProgrammingError
from squeal.helpers.helper import Rate
from squeal.helpers.peering import client, messages
from squeal.helpers.session import Throttle
from squeal.peer.answering import Answerer
from squeal.peer.idle import IdleCrawl, crawl_when_idle
from squeal.peer.sharing import ShareOptions
from squeal.settings import Settings

# These bound the work that callers can cause. No tuning of these is on record.
RATE = Rate(600, 10)  # for each calling address
MAX_AT_ONCE = 64

_MAX_CALLERS = 1000
_TIME_TO_SEND = 5.0  # seconds for a query's body to arrive
_REFRESH = 2.0  # seconds between looks at the store, at least


class ListenAddress(NamedTuple):
    host: str = "127.0.0.1"
    port: int = 0
    certificate: Path | None = None
    private_key: Path | None = None


@asynccontextmanager
async def serving(
    settings: Settings,
    options: ShareOptions,
    name: str,
    where: ListenAddress,
    idle: IdleCrawl | None,
    say: Callable[[str], None],
) -> AsyncIterator[tuple[str, int]]:
    """Run a peer, and yield its address and the number of pages that it shares."""
    if not settings.peer_key:
        raise ProgrammingError("a peer needs the group's key: set SQUEAL_PEER_KEY (squeal peer key makes one)")
    if not where.host.strip():  # as from a variable that is not set; to a socket it means every address
        raise ProgrammingError("the address to listen on is empty")
    if idle and settings.offline:
        raise ProgrammingError("the idle crawl needs the network, but offline is set")
    tls = _tls(where)
    if settings.peer_ca:
        client.tls_context(settings.peer_ca)
    async with AsyncExitStack() as stack:
        answerer = Answerer(settings, options, name)
        stack.callback(answerer.close)
        await answerer.start(say)
        endpoint = _Endpoint(answerer, settings.peer_key, say)
        # Work for a caller that has given up is dropped, so that a queue cannot build up.
        runner = web.ServerRunner(
            web.Server(endpoint.handle, access_log=None, handler_cancellation=True, auto_decompress=False),
            shutdown_timeout=1,
        )
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        try:
            await web.TCPSite(runner, where.host, where.port, ssl_context=tls).start()
        except OSError as error:
            why = str(error.strerror or error).rpartition(": ")[2]
            raise OperationalError(f"cannot listen on {where.host}, port {where.port}: {why}") from None
        stack.callback(asyncio.create_task(_keep_fresh(answerer, say)).cancel)
        if idle:
            stack.callback(
                asyncio.create_task(crawl_when_idle(settings, idle, lambda: answerer.last_asked, say)).cancel
            )
        host = f"[{where.host}]" if ":" in where.host else where.host
        yield f"{'https' if tls else 'http'}://{host}:{runner.addresses[0][1]}", len(answerer.pages)


class _Endpoint:
    """Checks a request's key, path and rate, and hands its query to the answerer."""

    def __init__(self, answerer: Answerer, key: str, say: Callable[[str], None]) -> None:
        self._answerer, self._say = answerer, say
        self._authorization = f"Bearer {key}".encode()
        self._throttles: dict[str | None, Throttle] = {}
        self._at_once = 0

    async def handle(self, request: web.BaseRequest) -> web.Response:
        given = request.headers.get("Authorization", "").encode(errors="replace")
        if not secrets.compare_digest(given, self._authorization):
            return _refusal(401)
        if (request.method, request.path) != ("POST", messages.PATH):
            return _refusal(404)
        if self._at_once >= MAX_AT_ONCE or not self._is_within_rate(request.remote):
            return _refusal(429)
        self._at_once += 1
        try:
            async with asyncio.timeout(_TIME_TO_SEND):
                body = await client.read_at_most(request.content, messages.MAX_QUERY_BYTES)
            response = await self._answerer.answer(messages.read_query(body))
            return web.Response(body=messages.write_response(response), content_type="application/json")
        except messages.BadMessage as error:
            return _refusal(400, f"bad query: {error}")
        except TimeoutError:
            return _refusal(408)
        except Error as error:
            self._say(f"a query failed: {error}")  # it names our files, so it stays here
            return _refusal(503)
        finally:
            self._at_once -= 1

    def _is_within_rate(self, caller: str | None) -> bool:
        self._throttles[caller] = throttle = self._throttles.pop(caller, None) or Throttle()
        if len(self._throttles) > _MAX_CALLERS:
            del self._throttles[next(iter(self._throttles))]
        if throttle.wait(RATE, time.monotonic()):
            return False
        throttle.record(RATE, time.monotonic())
        return True


def _refusal(status: int, text: str = "") -> web.Response:
    response = web.Response(status=status, text=text)
    response.force_close()
    return response


async def _keep_fresh(answerer: Answerer, say: Callable[[str], None]) -> None:
    took = 0.0
    while True:
        await asyncio.sleep(max(_REFRESH, min(20 * took, 60)))
        began = time.monotonic()
        try:
            await answerer.refresh()
        except Error as error:
            say(f"new pages are not shared yet: {error}")
        took = time.monotonic() - began


def _tls(where: ListenAddress) -> ssl.SSLContext | None:
    if where.certificate is None:
        if where.private_key:
            raise ProgrammingError("a private key needs its certificate: add --certificate")
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(where.certificate, where.private_key)
    except OSError as error:
        raise ProgrammingError(
            f"{where.certificate} and its private key cannot be read as PEM, or do not match ({error.strerror})"
        ) from None
    return context
