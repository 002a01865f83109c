"""Whose page is where."""

from __future__ import annotations

from typing import TYPE_CHECKING

from squeal.apps.homepage import HomePage, Question
from squeal.connection.arguments import listed
from squeal.connection.base import BaseConnection

if TYPE_CHECKING:
    from collections.abc import Sequence

    from squeal.language.listener import Listener


class HomepageMethods(BaseConnection):
    def homepage(
        self,
        name: str,
        hint: str | None = None,
        method: str | None = None,
        *,
        without: str | Sequence[str] = (),
        listener: Listener | None = None,
    ) -> list[HomePage]:
        """The home pages of a person or an organisation, best first. Empty if none is found.

        `without` leaves pages, sites or kinds of evidence out. For a list of names, join the `homepage` table.
        """
        from squeal.apps.homepage.finder import find_home_page

        return self._perform(
            lambda context: find_home_page(context, Question(name, hint), method, without),
            listener,
            written=listed(without),
        )
