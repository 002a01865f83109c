"""Which hosts the user wrote: only those are fetched if their address is private."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from squeal import urls

# An address inside a longer text, such as a JSON array of URLs.
_EMBEDDED = re.compile(r"""https?://[^\s"'<>,/?#]+|(?<=")[^\s"'<>,/?#]+(?=["/?#])""", re.IGNORECASE)


class WrittenHosts:
    def __init__(self) -> None:
        self.used: set[str] = set()  # those that turned out to be private
        self._sources: list[Callable[[], Iterable[str]]] = []
        self._hosts: set[str] = set()

    def add(self, hosts: Callable[[], Iterable[str]]) -> None:
        """They are only worked out if they are needed."""
        self._sources.append(hosts)

    def all(self) -> set[str]:
        while self._sources:
            self._hosts.update(self._sources.pop()())
        return self._hosts

    def allow(self, host: str) -> bool:
        if allowed := host in self.all():
            self.used.add(host)
        return allowed


def hosts_written_in(values: Iterable[object]) -> set[str]:
    """The hosts that these values name. '0' and '127.1' are addresses to a URL parser, but not to a person."""
    found = set()
    for text in {value for value in values if isinstance(value, str)}:
        for candidate in (text, *_EMBEDDED.findall(text)):
            host = urls.host(urls.normalize(candidate) or "")
            if host and ("://" in candidate or host in candidate.lower() or "xn--" in host):
                found.add(host)
    return found
