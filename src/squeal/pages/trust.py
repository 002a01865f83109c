"""Which hosts the user wrote: only those are fetched if their address is private, or get the headers of a flag."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable

from squeal import urls

# An address inside a longer text, such as a JSON array of URLs.
_EMBEDDED = re.compile(r"""https?://[^\s"'<>,/?#]+|(?<=")[^\s"'<>,/?#]+(?=["/?#])""", re.IGNORECASE)


class WrittenHosts:
    """The hosts that one job trusts. `hosts_in_tables` looks up those that the user once wrote into some tables.

    If the writer is not the user, then no host is trusted to be private, wherever it is written.
    """

    def __init__(
        self, hosts_in_tables: Callable[[Iterable[str]], set[str]] = lambda _: set(), *, trusts_writer: bool = True
    ) -> None:
        self._trusts_writer = trusts_writer
        self.used: set[str] = set()  # those that turned out to be private
        self._hosts_in_tables = hosts_in_tables
        self._unread: list[tuple[Iterable[object], Iterable[str | None], Collection[str]]] = []
        self._hosts: set[str] = set()
        self._urls: set[str] = set()
        self._origins: set[str] = set()

    def add(
        self, values: Iterable[object] = (), *, hosts: Iterable[str | None] = (), tables: Collection[str] = ()
    ) -> None:
        """Trust the hosts that `values` name, `hosts` themselves, and those that the user wrote into `tables`.

        Most jobs never meet a private address, so the arguments are not read until one does.
        """
        self._unread.append((values, hosts, tables))

    def all(self) -> set[str]:
        self._read()
        return self._hosts if self._trusts_writer else set()

    def urls(self) -> set[str]:
        """Return the URLs in the statement, its parameters or the command itself; not those of tables or files."""
        self._read()
        return self._urls

    def origins(self) -> set[str]:
        """Return the origins of `urls()`."""
        self._read()
        return self._origins

    def allow(self, host: str) -> bool:
        if allowed := host in self.all():
            self.used.add(host)
        return allowed

    def _read(self) -> None:
        while self._unread:
            values, hosts, tables = self._unread.pop()
            written = urls_written_in(values)
            self._urls |= written
            self._origins.update(map(urls.origin, written))
            self._hosts.update(filter(None, (*map(urls.host, written), *hosts)))
            self._hosts.update(self._hosts_in_tables(tables) if tables else ())


def hosts_written_in(values: Iterable[object]) -> set[str]:
    return set(filter(None, map(urls.host, urls_written_in(values))))


def urls_written_in(values: Iterable[object]) -> set[str]:
    """Find the URLs that values name. '0' and '127.1' are addresses to a URL parser, but not to a person."""
    found = set()
    for text in {value for value in values if isinstance(value, str)}:
        for candidate in (text, *_EMBEDDED.findall(text)):
            host = urls.host(url := urls.normalize(candidate) or "")
            if host and ("://" in candidate or host in candidate.lower() or "xn--" in host):
                found.add(url)
    return found
