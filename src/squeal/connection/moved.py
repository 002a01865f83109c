"""Where pages went."""

from __future__ import annotations

from typing import TYPE_CHECKING

from squeal.connection.arguments import listed
from squeal.connection.base import BaseConnection
from squeal.relations.relation import Context
from squeal.urls import web_url

if TYPE_CHECKING:
    from collections.abc import Sequence

    from squeal.apps.moved import Move, MoveFinding
    from squeal.language.listener import Listener


class MovedMethods(BaseConnection):
    def moved(
        self, url: str, hint: str | None = None, method: str | None = None, *, listener: Listener | None = None
    ) -> list[Move]:
        """Where the page is now, best first. Empty if the URL works, or the evidence is not clear."""
        from squeal.apps.moved.finder import find_moved, look_again

        old_url = web_url(url)

        def work(context: Context) -> list[Move]:
            look_again(context, [old_url])
            return find_moved(context, [old_url], {old_url: hint or ""}, method)[old_url]

        return self._perform(work, listener, written=[old_url])

    def trace_moves(
        self,
        urls: Sequence[str],
        hint: str | None = None,
        method: str | None = None,
        *,
        listener: Listener | None = None,
    ) -> list[MoveFinding]:
        """`moved` for many URLs at once. Where there is no answer, it says why and gives an archived copy."""
        from squeal.apps.moved.finder import look_again, trace

        wanted = [web_url(url) for url in listed(urls)]

        def work(context: Context) -> list[MoveFinding]:
            look_again(context, wanted)
            return trace(context, wanted, dict.fromkeys(wanted, hint or ""), method)

        return self._perform(work, listener, written=wanted)
