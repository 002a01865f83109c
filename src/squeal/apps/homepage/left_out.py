"""The pages, sites and kinds of evidence that a search must not use."""

from __future__ import annotations

import re
from collections.abc import Iterable

from squeal import urls
from squeal.apps.homepage import KINDS
from squeal.errors import ProgrammingError, did_you_mean
from squeal.mining.home_addresses import front


class LeftOut:
    def __init__(self, without: str | Iterable[str]) -> None:
        self.kinds: set[str] = set()
        self.pages: list[str] = []
        self.sites: list[str] = []
        for word in " ".join([without] if isinstance(without, str) else without).split():
            for item in [word.rstrip(",")] if "/" in word else filter(None, word.split(",")):
                self._add(item)
        self._keys = set(map(front, self.pages))
        self._silent = self.sites + [page for page in self.pages if page == urls.origin(page) + "/"]

    def _add(self, item: str) -> None:
        if (kind := item.lower().removesuffix("s")) in KINDS:
            self.kinds.add(kind)
        elif re.search("[.:]", item) and (url := urls.normalize(item)) and urls.is_http(url):
            if "/" in item.split("://", 1)[-1]:
                self.pages.append(url)
            else:
                self.sites.append(url.replace("://www.", "://", 1))
        else:
            raise ProgrammingError(
                f"cannot leave out {item!r}: it is not a URL, a host, or one of {', '.join(KINDS)}"
                + did_you_mean(item, KINDS)
            )

    def add_copies(self, copies: Iterable[str]) -> None:
        self._keys.update(map(front, copies))

    def bars(self, url: str) -> bool:
        """Whether the page is not to be read or offered."""
        return front(url) in self._keys or any(urls.is_under(url, site) for site in self.sites)

    def silences(self, url: str) -> bool:
        """Whether its links do not count. A site's front page stands for the site in this."""
        return front(url) in self._keys or any(urls.is_under(url, site) for site in self._silent)
