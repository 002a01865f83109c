"""The records of an HTML page."""

from __future__ import annotations

from collections.abc import Sequence

from turbohtml import Element

from squeal.document.decoding import Tree
from squeal.document.limits import within_limits
from squeal.document.problems import Kind, Warn
from squeal.document.records import Listing, Record
from squeal.document.records.columns import read_columns
from squeal.document.records.fields import named_fields
from squeal.document.records.regions import main_list
from squeal.document.records.selectors import select_records, selector_for
from squeal.document.records.values import Column
from squeal.document.references import Resolver
from squeal.document.visible import one_line
from squeal.wording import distinct

MAX_DEPTH = 30  # levels inside a record
_MAX_EARLIER = 500  # records of a first page with which each later page is aligned
_LARGE = 2_000_000  # characters


def read_listing(
    tree: Tree, selector: str | None, resolver: Resolver, warn: Warn, first: Tree | None = None
) -> Listing | None:
    """Return the records that `selector` picks out, or without one those of the page's main list.

    If `first` is given, that page's list is the main one, and its fields keep their names here.
    """
    model = tree if first is None else first
    if selector is None:
        body = model.select_one("body")
        if body is None or not (found := main_list(body)):
            warn("no list was found", Kind.NO_LIST)
            return None
        selector = ", ".join(dict.fromkeys(selector_for(model, part) for part in found))
    # Going through the selector in either case ensures that it gives the same records again.
    selected = select_records(tree, selector)
    if not selected:
        warn(f"nothing matches the selector {selector!r}", Kind.EMPTY)
        return None
    written = within_limits(((_text(record), "".join(e.html for e in record)) for record in selected), warn)
    selected = selected[: len(written)]

    def resolve(reference: str) -> str:
        url, fragment = resolver.resolve(reference) if resolver.characters_left > 0 else (reference, None)
        return f"{url}#{fragment}" if fragment else url

    # Records that hold each other repeat their text, and would do so again at every level.
    size = sum(len(html) for _, html in written)
    depth = 0 if size > _LARGE and size > 2 * len(tree.html) else MAX_DEPTH

    def fields_of(records: Sequence[Sequence[Element]]) -> dict[str, Column]:
        return named_fields(read_columns(records, resolve, depth), len(records))

    if earlier := [] if first is None else select_records(first, selector)[:_MAX_EARLIER]:
        columns = _with_earlier_names(fields_of([*earlier, *selected]), fields_of(earlier))
    else:
        columns = fields_of(selected)
    links = next((c.values for name, c in columns.items() if c.role == "link" and name in ("link", "link_2")), {})
    records = [
        Record(
            text,
            html,
            links.get(index, "").partition("#")[0] or None,
            {name: column.values.get(index) for name, column in columns.items()},
        )
        for index, (text, html) in enumerate(written, len(earlier))
    ]
    return Listing(selector, records)


def _with_earlier_names(fields: dict[str, Column], earlier: dict[str, Column]) -> dict[str, Column]:
    """Give each field the name under which the earlier records, read by themselves, have most of its values."""
    names: dict[Column, str] = {}
    for name, known in earlier.items():
        shared = {
            column: (len(column.values.items() & known.values.items()), own_name == name)
            for own_name, column in fields.items()
            if column not in names
        }
        best = max(shared, key=shared.__getitem__, default=None)
        if best and 2 * shared[best][0] > len(known.values):
            names[best] = name
    names |= {column: name for name, column in fields.items() if column not in names}
    return dict(zip(distinct(list(names.values())), names, strict=True))


def _text(record: Sequence[Element]) -> str:
    return " ".join(filter(None, map(one_line, record)))
