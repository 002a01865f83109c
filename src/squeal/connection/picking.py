"""Showing a stored page, and making columns of what is clicked in it. These methods are for front ends."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from squeal.apps.extracting import Extracted
from squeal.connection.extracting import ExtractingMethods
from squeal.language.listener import Listener
from squeal.relations.relation import Context
from squeal.urls import web_url

if TYPE_CHECKING:
    from squeal.apps.preview import Preview
    from squeal.document.picking import Field, Pick


class PickingMethods(ExtractingMethods):
    def preview(
        self, url: str, version: int | None = None, *, living: bool = False, listener: Listener | None = None
    ) -> Preview:
        """Return a stored page as HTML that runs and requests nothing. `living` passes over a soft 404."""
        from squeal.apps.preview import last_living_version, preview_page

        def work(context: Context) -> Preview:
            chosen = last_living_version(context, _address(url)) if living and version is None else version
            return preview_page(context, _address(url), chosen)

        return self._perform(work, listener)

    def fetch_files(self, url: str, *, listener: Listener | None = None) -> None:
        """Fetch the style sheets and pictures of a stored page, for its preview."""
        from squeal.apps.preview import fetch_files

        self._perform(lambda context: fetch_files(context, _address(url)), listener, written=[url])

    def fields_at(self, url: str, element: int, records: str | None, may_find_list: bool) -> Pick:
        """Return the columns that a click on an element of the preview can mean."""
        from squeal.apps.preview import stored_document
        from squeal.document.picking import pick

        return self._perform(lambda c: pick(stored_document(c, _address(url)), element, records, may_find_list))

    def elements_of(self, url: str, records: str | None, fields: Sequence[Field]) -> list[list[int]]:
        """Return the elements of the preview from which each field takes its values."""
        from squeal.apps.preview import stored_document
        from squeal.document.picking import matched_numbers

        return self._perform(lambda context: matched_numbers(stored_document(context, _address(url)), records, fields))

    def picked(
        self,
        url: str,
        records: str | None,
        fields: Sequence[Field],
        *,
        all_pages: bool = False,
        save: str | None = None,
        listener: Listener | None = None,
    ) -> Extracted:
        """Give the rows of the chosen fields, as `extract` gives those that it finds."""
        from squeal.apps.extracting.picked import picked_query

        def write_query(context: Context) -> str:
            return picked_query(self._engine, context, _address(url), records, fields, all_pages, save is not None)

        return self._extract(write_query, url, save, listener)


def _address(url: str) -> str:
    return web_url(url, keep_route=True)
