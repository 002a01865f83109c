"""Where a request will connect, and whether it may."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from squeal import urls
from squeal.net.addresses import PRIVATE_ADDRESS, PRIVATE_DENIED, VPN_ADDRESSES, is_from_vpn, is_loopback, is_private
from squeal.net.names import Names, Unresolved
from squeal.net.proxies import Proxies, Proxy
from squeal.net.replies import Reply
from squeal.permissions import Permission
from squeal.settings import Settings

MayBePrivate = Callable[[str], bool]


class Route(NamedTuple):
    """Where to connect. The transport looks up nothing itself, so a name cannot change after its check."""

    url: str
    addresses: Sequence[str]  # the proxy's, if there is one
    proxy: Proxy | None
    to_loopback: bool


class Router:
    def __init__(self, settings: Settings, names: Names) -> None:
        self._allow_private = settings.allow_private
        self._refusal = PRIVATE_DENIED if Permission.PRIVATE in settings.denied else PRIVATE_ADDRESS
        self._proxies = Proxies(settings.proxy)
        self._names = names

    async def route(self, given: str, may_be_private: MayBePrivate) -> Route | Reply:
        """Return the way to a URL, or the reply that says why there is none."""
        url = urls.normalize(given, keep_password=True)
        if url is None:
            return Reply.unrequested(given, "refused", "not a valid URL")
        host = urls.host(url)
        if host is None or not urls.is_http(url):
            return Reply.unrequested(given, "refused", "not an HTTP or HTTPS URL")

        proxy = self._proxies.for_url(url)
        destinations = (host,) if proxy else await self._names.resolve(host)
        if isinstance(destinations, Unresolved):
            return Reply.unrequested(given, "gone" if destinations.no_such_name else "error", destinations.reason)
        private = next(filter(is_private, destinations), None)
        if private and not self._allow_private and not may_be_private(host):
            return Reply.unrequested(given, "refused", _why_private(host, private, self._refusal))

        addresses = await self._resolve_proxy(proxy) if proxy else destinations
        if isinstance(addresses, Unresolved):
            return Reply.unrequested(given, "error", addresses.reason)
        return Route(url, addresses, proxy, all(map(is_loopback, destinations)))

    async def _resolve_proxy(self, proxy: Proxy) -> Sequence[str] | Unresolved:
        host = proxy.url and urls.host(proxy.url)
        found = (
            await self._names.resolve(host, confirm=False) if host else Unresolved("not an http:// or https:// address")
        )
        if isinstance(found, Unresolved):
            return Unresolved(f"cannot use proxy {proxy.name}: {found.reason}")
        return found


def _why_private(host: str, address: str, refusal: str) -> str:
    is_literal = address.strip("[]") == host.strip("[]")
    if is_from_vpn(address) and not is_literal:  # without the host, so that all such pages share one notice
        return VPN_ADDRESSES
    what = "is" if is_literal else f"resolves to {address},"
    return f"{host} {what} {refusal}"
