"""aiohttp's connection pool, held to checked addresses and to a bounded number of idle sockets."""

from __future__ import annotations

import asyncio
import re
import socket
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import partial
from typing import Any, NamedTuple

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.client_proto import ResponseHandler
from aiohttp.connector import Connection
from aiohttp.http_exceptions import HttpProcessingError

from squeal.net.failures import CutShort
from squeal.net.open_files import idle_socket_limit

_END_OF_HEAD = re.compile(rb"\n\r?\n")
_CONTENT_LENGTH = re.compile(rb"^content-length:(.*)\n", re.IGNORECASE | re.MULTILINE)
_MAX_HELD = 64 * 1024  # bytes of headers; longer ones go to the parser as they are


class Destination(NamedTuple):
    addresses: Sequence[str]
    on_connected: Callable[[], None]


# aiohttp passes nothing of ours from a request to its connector, but runs both in the same task.
current_destination: ContextVar[Destination] = ContextVar("current_destination")


class Connector(aiohttp.TCPConnector):
    def __init__(self) -> None:
        super().__init__(limit=0, resolver=_CheckedAddresses(), use_dns_cache=False)
        protocol: type[ResponseHandler] = _Protocol
        self._factory = partial(protocol, loop=asyncio.get_running_loop())
        self._idle: dict[ResponseHandler, None] = {}  # oldest first
        self._max_idle = idle_socket_limit()

    async def connect(self, *arguments: Any, **options: Any) -> Connection:
        connection = await super().connect(*arguments, **options)
        if (protocol := connection.protocol) is not None:
            self._idle.pop(protocol, None)
            connection.add_callback(lambda: self._note_idle(protocol))
        current_destination.get().on_connected()
        return connection

    def _note_idle(self, protocol: ResponseHandler) -> None:
        """Close the oldest idle socket if there are too many.

        aiohttp limits only how long a socket idles, so a wide crawl would run out of files.
        """
        self._idle[protocol] = None
        if len(self._idle) > self._max_idle:
            oldest = next(iter(self._idle))
            del self._idle[oldest]
            oldest.abort()


class _Protocol(ResponseHandler):
    """aiohttp's reader of responses, corrected where it would differ from a browser."""

    _head: bytes | None = None  # the start of a response, until all its headers have come

    def set_response_params(self, **options: Any) -> None:
        self._head = b""
        super().set_response_params(**options)

    def data_received(self, data: bytes) -> None:
        """Hold the headers back until they are whole, to drop a repeated Content-Length, which RFC 9110 allows."""
        if self._head is not None:
            self._head = data = self._head + data
            if end := _END_OF_HEAD.search(data):
                data = _with_one_length(data[: end.end()]) + data[end.end() :]
            elif len(data) < _MAX_HELD and b"HTTP/".startswith(data[:5]):
                return
            self._head = None
        super().data_received(data)

    def connection_lost(self, error: BaseException | None) -> None:
        """Fail a body that a reset has cut. If it has no stated length, aiohttp would take it as whole."""
        if error and self._payload and not self._payload.is_eof():
            self._payload.set_exception(CutShort())
        super().connection_lost(error)

    def set_exception(self, error: BaseException, *cause: Any, **options: Any) -> None:  # type: ignore[override]
        """Fail the body after a malformed chunk. aiohttp would leave its reader waiting for the time-out."""
        super().set_exception(error, *cause, **options)
        if isinstance(error, HttpProcessingError) and self._payload and not self._payload.is_eof():
            self._payload.set_exception(error)


def _with_one_length(head: bytes) -> bytes:
    lines = _CONTENT_LENGTH.findall(head)
    lengths = [length.strip() for line in lines for length in line.split(b",")]
    if len(lengths) < 2 or len(set(lengths)) > 1:
        return head
    status_line, _, headers = _CONTENT_LENGTH.sub(b"", head).partition(b"\n")
    return b"%s\nContent-Length: %s\r\n%s" % (status_line, lengths[0], headers)


class _CheckedAddresses(AbstractResolver):
    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [
            ResolveResult(hostname=host, host=address, port=port, family=family, proto=0, flags=0)
            for address in current_destination.get().addresses
        ]

    async def close(self) -> None:
        pass
