"""The records of an HTML page."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from turbohtml import Element

from squeal.document.decoding import Tree
from squeal.document.limits import within_limits
from squeal.document.records import Field, Listing, Record
from squeal.document.records.columns import Column, read_columns
from squeal.document.records.fields import named_fields
from squeal.document.records.regions import main_list
from squeal.document.records.selectors import select_records, selector_for, steps
from squeal.document.references import Resolver
from squeal.document.visible import one_line

Records = Sequence[Sequence[Element]]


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

    columns = named_fields(read_columns(selected, resolve), len(selected))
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
    return Listing(selector, records, lambda: [_field(*item, selected, resolve) for item in columns.items()])


def _text(record: Sequence[Element]) -> str:
    return " ".join(filter(None, map(one_line, record)))


def _field(name: str, column: Column, records: Records, resolve: Callable[[str], str]) -> Field:
    """Describe a field, with the first selector that gives its value in every record."""
    is_url = column.role != "text"

    def value(record: Sequence[Element], selector: str) -> str | None:
        matches = (element if element.matches(selector) else element.select_one(selector) for element in record)
        if (match := next(filter(None, matches), None)) is None:
            return None
        text = match.attr(column.attribute) if column.attribute else one_line(match)
        return resolve(text) if text and is_url else text or None

    fitting = (
        selector
        for selector in _field_selectors(column)
        if all(value(record, selector) == column.values.get(index) for index, record in enumerate(records))
    )
    return Field(name, next(fitting, None), column.attribute, is_url)


def _field_selectors(column: Column) -> Iterator[str]:
    slot = column.slot
    own = steps(list(slot.elements.values()))
    yield from own
    while slot.parent:
        place = 1 + sum(isinstance(node, Element) for node in slot.first.previous_siblings)
        step = steps(list(slot.elements.values()))[0]
        inner = "" if slot is column.slot else f" {own[0]}"
        yield f"{step}{inner}"
        yield f"{step}:nth-child({place}){inner}"
        slot = slot.parent
