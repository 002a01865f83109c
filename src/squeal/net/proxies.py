"""Which proxy, if any, a URL goes through."""

from __future__ import annotations

import urllib.request
from typing import NamedTuple

from squeal import urls
from squeal.net.addresses import is_loopback


class Proxy(NamedTuple):
    url: str | None  # None if it is not an HTTP proxy
    name: str  # without credentials, for messages

    @classmethod
    def parse(cls, text: str) -> Proxy:
        url = urls.normalize(text if "://" in text else f"http://{text}", keep_password=True)
        name = text.rpartition("@")[2].rpartition("://")[2].rstrip("/")
        return cls(url if url and urls.is_http(url) else None, name)


class Proxies:
    def __init__(self, configured: str | None) -> None:
        self._configured = Proxy.parse(configured) if configured else None
        variables = urllib.request.getproxies()  # the environment's, or else those in the settings of macOS or Windows
        self._is_systems = not urllib.request.getproxies_environment()
        self._exempt = [entry.strip() for entry in variables.pop("no", "").lower().split(",")]
        self._by_scheme = {
            scheme: Proxy.parse(text)
            for scheme in ("http", "https")
            if (text := variables.get(scheme) or variables.get("all"))
        }

    def for_url(self, url: str) -> Proxy | None:
        if self._configured:
            return self._configured
        proxy = self._by_scheme.get(url.partition(":")[0])
        return None if proxy is None or self._is_exempt(url) else proxy

    def _is_exempt(self, url: str) -> bool:
        host = urls.host(url) or ""
        if is_loopback(host) or "*" in self._exempt:  # a proxy's loopback is not ours
            return True
        if self._is_systems:
            return bool(urllib.request.proxy_bypass(host))
        spellings = (f".{host.strip('[]')}", f".{host}", f".{urls.authority(url)}")
        suffixes = tuple(f".{entry.lstrip('*.')}" for entry in self._exempt if entry)
        return any(spelling.endswith(suffixes) for spelling in spellings)
