"""The transport that speaks HTTP: one request and its response, within limits of time and size."""

from __future__ import annotations

import math
import ssl
from collections.abc import Callable, Mapping
from functools import cached_property

import aiohttp
from yarl import URL

from squeal.net.compression import ACCEPT_ENCODING, BadEncoding, Decompressed, decompress
from squeal.net.connector import Connector, Destination, current_destination
from squeal.net.failures import FAILURES, explain, via
from squeal.net.replies import Fault, Reply
from squeal.net.statuses import MAX_ERROR_BODY, covers_whole_body, read_head, reads_error_body
from squeal.net.tls import BadCertificateFile, client_context
from squeal.net.transport import Request
from squeal.settings import Settings

_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_MAX_HEADER_LINE = 64 * 1024
_MAX_HEADERS = 500


class HttpTransport:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        agent = f"{settings.user_agent} ({settings.contact})" if settings.contact else settings.user_agent
        self._session = aiohttp.ClientSession(
            connector=Connector(),
            headers={"User-Agent": agent, "Accept": _ACCEPT, "Accept-Encoding": ACCEPT_ENCODING},
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            max_line_size=_MAX_HEADER_LINE,
            max_field_size=_MAX_HEADER_LINE,
            max_headers=_MAX_HEADERS,
        )
        # Otherwise aiohttp repeats a dropped request at once, uncounted and ahead of the delay.
        self._session._retry_connection = False

    async def send(self, request: Request, on_connected: Callable[[], None]) -> Reply:
        route, headers, cookies, *_ = request
        if cookies and (cookie := cookies.header_for(route.url)):
            headers = _with_cookie(headers or {}, cookie)
        proxy = route.proxy.url if route.proxy else None
        uses_tls = route.url.startswith("https:") or (proxy or "").startswith("https:")
        timeout, is_connected = request.timeout or self._settings.timeout, False

        def connected() -> None:
            nonlocal is_connected
            is_connected = True
            on_connected()

        current_destination.set(Destination(route.addresses, connected))
        try:
            response = await self._session.request(
                request.method,
                _verbatim(route.url),
                data=request.body,
                headers=headers,
                allow_redirects=False,
                proxy=proxy,
                ssl=self._tls if uses_tls else True,
                timeout=aiohttp.ClientTimeout(total=timeout, ceil_threshold=math.inf),
            )
        except BadCertificateFile as error:
            return Reply(route.url, "error", error=str(error), fault=Fault.OTHER)
        except FAILURES as error:
            fault, reason = explain(error, timeout, route.proxy, is_connected)
            return Reply(route.url, "error", error=reason, fault=fault)
        try:
            return await self._receive(request, response, timeout)
        finally:
            response.release()  # closes the connection if some of the body is unread

    async def close(self) -> None:
        await self._session.close()

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return client_context()

    async def _receive(self, request: Request, response: aiohttp.ClientResponse, timeout: float) -> Reply:
        route = request.route
        reply = read_head(route.url, response.status, response.raw_headers)
        if request.cookies and (set_cookie := response.headers.getall("Set-Cookie", None)):
            request.cookies.receive(route.url, set_cookie)
        if response.status == 407 and route.proxy:
            reply.error = via(route.proxy, reply.error)
        if response.status == 206 and not covers_whole_body(reply.headers):
            return _failed(reply, Fault.OTHER, "HTTP 206 Partial Content, to a request for the whole")
        if reply.verdict != "ok" or response.status >= 300:
            reply.body = await _error_body(response, reply)
            return reply

        limit = request.first_bytes or self._settings.maxpage
        if not request.first_bytes and (_declared_length(reply) or 0) > limit:
            return _too_big(reply, limit)
        try:
            content = await _read(response, reply, limit)
        except BadEncoding as error:
            return _failed(reply, Fault.OTHER, str(error))
        except TimeoutError:
            return _failed(reply, Fault.TIMED_OUT, f"no complete response within {timeout:g} s")
        except FAILURES as error:
            return _failed(reply, *explain(error, timeout, route.proxy))
        if content.too_big and not request.first_bytes:
            return _too_big(reply, limit)
        reply.body = content.data
        return reply


def _with_cookie(headers: Mapping[str, str], cookie: str) -> dict[str, str]:
    """Add cookies to the headers. Those of a Cookie header that is there already stay, and win."""
    given = [pair.strip() for name, value in headers.items() if name.lower() == "cookie" for pair in value.split(";")]
    names = {pair.partition("=")[0] for pair in given}
    added = [pair for pair in cookie.split("; ") if pair.partition("=")[0] not in names]
    others = {name: value for name, value in headers.items() if name.lower() != "cookie"}
    return others | {"Cookie": "; ".join(given + added)}


def _verbatim(url: str) -> URL:
    parsed = URL(url, encoded=True)
    if url.endswith("?") and not parsed.raw_query_string:  # yarl would drop the mark
        return parsed.with_path(f"{parsed.raw_path}?", encoded=True)
    return parsed


def _declared_length(reply: Reply) -> int | None:
    try:
        return int(reply.headers["content-length"])
    except (KeyError, ValueError):
        return None


async def _read(response: aiohttp.ClientResponse, reply: Reply, limit: int) -> Decompressed:
    chunks, size = [], 0
    while size <= limit and (chunk := await response.content.readany()):
        chunks.append(chunk)
        size += len(chunk)
    return decompress(b"".join(chunks), reply.headers.get("content-encoding", ""), limit)


async def _error_body(response: aiohttp.ClientResponse, reply: Reply) -> bytes:
    """Return the start of a body that may explain its failure. Other short ones are read to keep the connection."""
    wanted = reads_error_body(reply)
    if not wanted and not 0 < (_declared_length(reply) or 0) <= MAX_ERROR_BODY:
        return b""
    try:
        content = await _read(response, reply, MAX_ERROR_BODY)
    except (BadEncoding, *FAILURES):  # the status has said enough
        return b""
    return content.data if wanted else b""


def _too_big(reply: Reply, limit: int) -> Reply:
    reply.verdict, reply.error = "too_big", f"the body is larger than maxpage ({limit:,} bytes)"
    return reply


def _failed(reply: Reply, fault: Fault, reason: str) -> Reply:
    reply.verdict, reply.error, reply.fault = "error", reason, fault
    return reply
