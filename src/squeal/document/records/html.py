"""The records of an HTML page."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from turbohtml import Element

from squeal.document.decoding import Tree
from squeal.document.limits import within_limits
from squeal.document.records import Listing, Record
from squeal.document.records.columns import read_columns
from squeal.document.records.fields import named_fields
from squeal.document.records.regions import main_list
from squeal.document.records.selectors import select_records, selector_for
from squeal.document.references import Resolver
from squeal.document.visible import one_line

MAX_DEPTH = 30  # levels inside a record
_LARGE = 2_000_000  # characters


def read_listing(tree: Tree, selector: str | None, resolver: Resolver, warn: Callable[[str], None]) -> Listing | None:
    """Return the records that `selector` picks out, or without one those of the page's main list."""
    if selector is None:
        body = tree.select_one("body")
        if body is None or not (found := main_list(body)):
            warn("no list was found")
            return None
        selector = ", ".join(dict.fromkeys(selector_for(tree, part) for part in found))
    # Going through the selector in either case ensures that it gives the same records again.
    selected = select_records(tree, selector)
    if not selected:
        warn(f"nothing matches the selector {selector!r}")
        return None
    written = within_limits(((_text(record), "".join(e.html for e in record)) for record in selected), warn)
    selected = selected[: len(written)]

    def resolve(reference: str) -> str:
        url, fragment = resolver.resolve(reference) if resolver.characters_left > 0 else (reference, None)
        return f"{url}#{fragment}" if fragment else url

    # Records that hold each other repeat their text, and would do so again at every level.
    size = sum(len(html) for _, html in written)
    depth = 0 if size > _LARGE and size > 2 * len(tree.html) else MAX_DEPTH
    columns = named_fields(read_columns(selected, resolve, depth), len(selected))
    links = next((c.values for name, c in columns.items() if c.role == "link" and name in ("link", "link_2")), {})
    records = [
        Record(
            text,
            html,
            links.get(index, "").partition("#")[0] or None,
            {name: column.values.get(index) for name, column in columns.items()},
        )
        for index, (text, html) in enumerate(written)
    ]
    return Listing(selector, records)


def _text(record: Sequence[Element]) -> str:
    return " ".join(filter(None, map(one_line, record)))
