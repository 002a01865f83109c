"""Making a site's map of redirects."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from squeal.apps.health import check_min_confidence
from squeal.connection.arguments import Texts, listed
from squeal.connection.base import BaseConnection
from squeal.connection.operation import Arg, operation
from squeal.language.listener import Listener
from squeal.urls import web_url

if TYPE_CHECKING:
    from squeal.apps.redirects import RedirectMap


class RedirectMethods(BaseConnection):
    @operation(progress="looking")
    def redirects(
        self,
        url: Annotated[str, Arg("the site, or a folder of it")],
        *,
        old: Texts = (),
        min_confidence: Annotated[float | None, Arg("of a rule; default: 0.8, or 0.9 without an old copy", "P")] = None,
        max_pages: Annotated[int, Arg("to crawl", least=1)] = 20_000,
        listener: Listener | None = None,
    ) -> RedirectMap:
        """Map a site's dead addresses to their new ones."""
        from squeal.apps.redirects import redirect_map

        check_min_confidence(min_confidence or 0)
        root = web_url(url)
        return self._perform(
            lambda context: redirect_map(context, root, listed(old), min_confidence, max_pages), listener, written=[url]
        )
