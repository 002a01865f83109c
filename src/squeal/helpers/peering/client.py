"""Send a query to peers over HTTP.

This is apart from `net`, which is for the open Web: the key must reach the listed address and nothing else, so no
proxy is used and no redirect is followed.
"""

from __future__ import annotations

import asyncio
import ssl
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import aiohttp

from squeal import urls
from squeal.errors import ProgrammingError
from squeal.helpers.peering import messages
from squeal.helpers.peering.messages import BadMessage, Query, Response
from squeal.helpers.peering.routing import failed
from squeal.net.addresses import is_loopback
from squeal.net.failures import FAILURES, explain
from squeal.net.tls import BadCertificateFile, client_context, empty_context
from squeal.settings import Settings

_STATUSES = {401: "it has another key", 404: "it is not a Squeal peer", 429: "it is getting too many queries"}


async def send(settings: Settings, query: Query, addresses: Sequence[str], seconds: float) -> list[Response]:
    """Return a response for each address within `seconds`. That of a peer that fails holds the reason."""
    if not addresses:
        return []
    tls = tls_context(settings.peer_ca) if any(address.startswith("https:") for address in addresses) else True
    async with aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(ssl=tls),
        headers={"Authorization": f"Bearer {settings.peer_key}", "Content-Type": "application/json"},
        skip_auto_headers=["Accept-Encoding"],
        cookie_jar=aiohttp.DummyCookieJar(),
        auto_decompress=False,
    ) as session:
        return await asyncio.gather(*(_exchange(session, query, address, seconds) for address in addresses))


async def read_at_most(stream: aiohttp.StreamReader, limit: int) -> bytes:
    """Read a body, but stop just past the limit, so that the message's reader refuses it."""
    body = bytearray()
    while len(body) <= limit and (chunk := await stream.readany()):
        body += chunk
    return bytes(body)


def rewrite_loopback(response: Response, sender: str) -> Response:
    """Rewrite the loopback addresses in a response from another machine, since they mean that machine."""

    def moved(address: str) -> str:
        host = urls.host(address) or ""
        return address.replace(host, urls.host(sender) or "", 1) if _is_local(address) else address

    if _is_local(sender):
        return response
    return Response(
        tuple(part._replace(address=moved(part.address)) for part in response.contributions),
        tuple(one._replace(address=moved(one.address)) for one in response.failures),
    )


@lru_cache(maxsize=4)
def tls_context(authority: Path | None) -> ssl.SSLContext:
    try:
        if authority is None:
            return client_context()
        context = empty_context()
        context.load_verify_locations(authority)
        return context
    except BadCertificateFile as error:
        raise ProgrammingError(str(error)) from None
    except OSError as error:
        raise ProgrammingError(f"peer-ca: {authority} cannot be read as PEM certificates ({error.strerror})") from None


async def _exchange(session: aiohttp.ClientSession, query: Query, address: str, seconds: float) -> Response:
    if not _is_local(address):  # there, our loopback addresses would mean other peers
        query = query._replace(asked=tuple(peer for peer in query.asked if not _is_local(peer)))
    try:
        async with (
            asyncio.timeout(seconds),
            session.post(address + messages.PATH, data=messages.write_query(query), allow_redirects=False) as reply,
        ):
            if reply.status == 400:  # it says why, and that may be another version of the protocol
                why = (await read_at_most(reply.content, messages.MAX_REASON)).decode(errors="replace")
                return failed(address, messages.one_line(f"HTTP 400 {why}", messages.MAX_REASON) or "")
            if reply.status != 200:
                return failed(address, _explained(reply.status))
            body = await read_at_most(reply.content, messages.MAX_RESPONSE_BYTES)
        return rewrite_loopback(messages.read_response(body, address), address)
    except TimeoutError:
        return failed(address, f"no response within {seconds:.2g} s")
    except BadMessage as error:
        return failed(address, f"bad response: {error}")
    except FAILURES as error:
        why = explain(error, seconds, None)[1]
        if isinstance(error, aiohttp.ClientConnectorSSLError):
            why += "; if it has no certificate, list it with http://"
        return failed(address, messages.one_line(why, messages.MAX_REASON) or "")


def _explained(status: int) -> str:
    return (
        "it redirects, and the key does not follow" if 300 <= status < 400 else _STATUSES.get(status, f"HTTP {status}")
    )


def _is_local(address: str) -> bool:
    return is_loopback(urls.host(address) or "")
