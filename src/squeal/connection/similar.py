"""Pages like others."""

from __future__ import annotations

from numbers import Integral
from typing import TYPE_CHECKING

from squeal.apps.similar import SimilarPage, Variations
from squeal.connection.arguments import listed
from squeal.connection.base import BaseConnection
from squeal.errors import ProgrammingError
from squeal.urls import web_url

if TYPE_CHECKING:
    from collections.abc import Sequence

    from squeal.language.listener import Listener


class SimilarMethods(BaseConnection):
    def similar(
        self,
        urls: str | Sequence[str],
        method: str | None = None,
        *,
        limit: int = 10,
        keyword: str | None = None,
        by_host: bool = False,
        link_back: bool = False,
        other_sites: bool = False,
        listener: Listener | None = None,
    ) -> list[SimilarPage]:
        """Pages like one seed, or like several taken together, best first."""
        from squeal.apps.similar.finder import similar_to_all

        seed_urls = list(dict.fromkeys(map(web_url, listed(urls))))
        if not seed_urls:
            raise ProgrammingError("similar needs at least one URL")
        if not isinstance(limit, Integral) or limit < 1:
            raise ProgrammingError(f"the limit is a whole number of 1 or more, not {limit!r}")
        variations = Variations(keyword, by_host, link_back, other_sites)
        return self._perform(
            lambda context: similar_to_all(context, seed_urls, method, variations, limit), listener, written=seed_urls
        )
