"""Choosing which columns are fields, and naming them.

A name depends on the column's own markup, and as little as possible on the other columns, so that it is the same on
every page of a listing.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import count

from turbohtml import Element, parse

from squeal.document.cells import cell_rows
from squeal.document.records.alignment import Slot, children_of, is_struck
from squeal.document.records.kinds import kind_of
from squeal.document.records.labels import label_in
from squeal.document.records.names import FIELD_WORDS, class_name, identifier
from squeal.document.records.values import Column
from squeal.document.visible import HEADINGS, one_line

_PLAIN_NAMES = ("text", "number")
_TITLE_NAMES = ("title", "name", "headline")
_SALE_PRICE = re.compile("new_price|price_new|price_sale")
_PLACEHOLDER = re.compile("placeholder|blank|empty|loading|spacer")
_HEADER_ROWS = 5  # at most
_MAX_IMAGES = 2  # further ones are a gallery, or swatches
_RARE = 0.1  # an unnamed column that fewer records than this share have is noise


def named_fields(columns: Sequence[Column], total: int) -> dict[str, Column]:
    """Return the fields of `total` records by name, in reading order. `link` leads to the page about each record."""
    texts = [column for column in columns if column.role == "text" and not label_in(column.slot)]
    names = dict(zip(texts, _text_names(texts), strict=True))
    names = {column: name for column, name in names.items() if _is_informative(column, name, total)}
    links = [column for column in columns if column.role == "link"]
    title = _title(names, links, total)
    if title and names[title] in (*_PLAIN_NAMES, "description") and "title" not in names.values():
        names[title] = "title"
    names |= _link_names(links, names, title, total)
    names |= _image_names([column for column in columns if column.role == "image"], total)
    fields = _numbered(names, total)
    if sale := fields.get("sale_price"):  # it is the price, where a record has no other
        price = fields.setdefault("price", sale)
        price.values = sale.values | price.values
    places = {column: place for place, column in enumerate(columns)}
    # A link's column comes before that of its text, but reads better after it.
    return dict(sorted(fields.items(), key=lambda item: places[item[1]] + 1.5 * (item[1].role == "link")))


def _ancestry(slot: Slot | None) -> Iterator[Slot]:
    while slot:
        yield slot
        slot = slot.parent


def _text_names(columns: Sequence[Column]) -> Iterator[str]:
    sharers = Counter(slot for column in columns if not column.is_constant for slot in _ancestry(column.slot))
    roots = {slot for column in columns for slot in _ancestry(column.slot) if slot.parent is None}
    headings = _table_headings(roots)
    for column in columns:
        # The element of a whole record is named for the record, and not for any of its fields.
        around = [slot for slot in _ancestry(column.slot) if slot.parent or len(roots) > 1]
        own = [slot for slot in around if slot is column.slot or sharers[slot] <= (not column.is_constant)]
        heading = next(filter(None, (_cell_heading(slot, headings) for slot in around)), None)
        name = heading if heading and own[-1].first.tag in ("td", "th") else None
        name = name or _stated_name(column, own) or heading or _implied_name(column, own, around)
        if any(is_struck(slot.first) for slot in own) and ("price" in name or _kind(column) == "price"):
            name = "old_price"
        elif _SALE_PRICE.fullmatch(name):
            name = "sale_price"
        yield f"field_{name}" if name[0].isdigit() else name


def _stated_name(column: Column, own: Sequence[Slot]) -> str | None:
    """Return the name that the markup gives to the elements that hold this column and no other."""
    labels = (column.label, *(slot.previous and label_in(slot.previous) for slot in own))
    itemprops = (slot.first.attr("itemprop") or "" for slot in own)
    stated = (
        *(identifier(name) for name in itemprops if name != "url" or column.attribute),
        *(identifier(label or "") for label in labels),
        *(class_name(_hints(slot), known_only=True) for slot in own),
    )
    return next((name for name in stated if name and not (name == "amount" and _kind(column) == "price")), None)


def _implied_name(column: Column, own: Sequence[Slot], around: Sequence[Slot]) -> str:
    kind, tags = _kind(column), {slot.first.tag for slot in own}
    implied = (
        kind if kind not in _PLAIN_NAMES else None,
        "date" if "time" in tags else None,
        "title" if "dt" in tags or tags & HEADINGS else None,
        *(class_name(slot.classes, known_only=False) for slot in own),
        "title" if column.slot.first.tag == "a" and any(slot.first.tag in HEADINGS for slot in around) else None,
        *(class_name(_hints(slot), known_only=True) for slot in around[len(own) : len(own) + 1]),
        "description" if tags & {"dd", "p"} and kind == "text" else None,
    )
    return next(filter(None, implied), kind)


def _hints(slot: Slot) -> list[str]:
    """Return a slot's classes, and the names that pages with generated classes give their elements for testing."""
    return [*slot.classes, *filter(None, map(slot.first.attr, ("data-testid", "data-test", "data-qa", "rel")))]


def _kind(column: Column) -> str:
    kind, times = Counter(map(kind_of, column.values.values())).most_common(1)[0]
    return kind if times > len(column.values) / 2 else "text"


def _table_headings(roots: set[Slot]) -> dict[Element, str | None]:
    """Return the heading of each cell in the tables whose rows the records are."""
    found: dict[Element, str | None] = {}
    rows = {element for root in roots for element in root.elements.values()}
    for first in (root.first for root in roots if root.first.tag in ("tr", "tbody")):
        row = first if first.tag == "tr" else first.select_one("tr")
        if row is None or (table := row.closest("table")) is None:
            continue
        top = parse(deepcopy(table).remove(f"tr:nth-child(n+{_HEADER_ROWS + 2})").html)
        cells = [cell[1:] for cell in cell_rows(top, lambda _: None) if cell[0] == 1]
        headings = {column: heading for _, column, heading, _ in cells if heading}
        above = table.select_one("tr")  # it may be a header although its cells are `td`
        if not headings and above and above not in rows and len(children_of(above)) == len(children_of(row)):
            headings = dict(enumerate(map(one_line, children_of(above)), 1))
        column = 1
        for cell in children_of(row):
            width = int(span) if re.fullmatch("[1-9][0-9]?", span := cell.attr("colspan") or "") else 1
            found[cell] = headings.get(column) if width == 1 or width < len(headings) else None
            column += width
    return found


def _cell_heading(slot: Slot, headings: dict[Element, str | None]) -> str | None:
    return (
        identifier(
            next(filter(None, map(headings.get, slot.elements.values())), None) or slot.first.attr("data-label") or ""
        )
        or None
    )


def _is_informative(column: Column, name: str, total: int) -> bool:
    """Return whether a column is data, and not a button's caption, a note for machines or a stray word."""
    is_known = not FIELD_WORDS.isdisjoint(name.split("_"))
    tags = [slot.first.tag for slot in _ancestry(column.slot) if slot.parent]
    if "button" in tags:
        return is_known and not column.is_constant
    if name in _PLAIN_NAMES:
        # The same word on only some records is a badge.
        return _RARE * total <= len(column.values) <= (total / 2 if column.is_constant else total)
    if tags[:1] == ["meta"]:
        return is_known
    return is_known or "td" in tags or not (column.is_constant and {"a", "label"}.intersection(tags[:2]))


def _title(names: dict[Column, str], links: Sequence[Column], total: int) -> Column | None:
    """Return the column that says what each record is."""
    linked = {link.slot for link in links}
    linked_around = {slot.parent for slot in linked}

    def merit(column: Column) -> tuple[bool, bool, bool, bool, int]:
        around = list(_ancestry(column.slot))
        is_heading = any(slot.first.tag in HEADINGS for slot in around)
        is_link = any(slot in linked for slot in around)
        size = sum(min(len(value), 60) for value in set(column.values.values()))
        return names[column] in _TITLE_NAMES, is_heading, is_link, column.slot in linked_around, size

    common = [column for column in names if len(column.values) > total / 2 and _kind(column) == "text"]
    best = max(common, key=merit, default=None)
    return best if best and any(merit(best)[:-1]) else None


def _link_names(
    links: Sequence[Column], names: dict[Column, str], title: Column | None, total: int
) -> dict[Column, str]:
    """Name the record's own link `link`, and each other after its text."""
    text_in: dict[Slot, Column] = {}
    for column in [title, *names] if title else names:
        for slot in _ancestry(column.slot):
            text_in.setdefault(slot, column)
    taken = {column.slot: column for column in names}
    text_of = {link: text_in.get(link.slot) or taken.get(link.slot.parent or link.slot) for link in links}

    def merit(link: Column) -> tuple[bool, bool, int]:
        distinct = len(set(link.values.values()))
        return len(link.values) > total / 2, title is not None and text_of[link] is title, distinct

    main = max(links, key=merit, default=None)
    found: dict[Column, str] = {}
    for link in links:
        text = text_of[link]
        if link is main or (main and text and title and names[text] == names[title] and _are_disjoint(link, main)):
            found[link] = "link"
        elif main and text and link.slot in text_in and not link.is_constant and not _repeats(link, main):
            found[link] = f"{names[text]}_link"
    return found


def _image_names(images: Sequence[Column], total: int) -> dict[Column, str]:
    """Name the pictures. One that is the same in every record is an icon, unless there is no other."""
    images = [i for i in images if not (i.is_constant and _PLACEHOLDER.search(next(iter(i.values.values()))))]
    varied = [image for image in images if not image.is_constant and len(image.values) >= _RARE * total]
    usual = [image for image in varied or images if len(image.values) > total / 2]
    return dict.fromkeys((usual[:_MAX_IMAGES] if varied else usual[:1]) or varied[:_MAX_IMAGES], "image")


def _are_disjoint(first: Column, second: Column) -> bool:
    return first.values.keys().isdisjoint(second.values)


def _numbered(names: dict[Column, str], total: int) -> dict[str, Column]:
    """Make names unique. Columns of one name that no record has both of are one field, in different wrappers."""
    fields: dict[str, Column] = {}
    # An optional column must not take the bare name from a regular one, on the pages where it occurs.
    for column in sorted(names, key=lambda column: len(column.values) <= total / 2):
        base = names[column]
        if base in _PLAIN_NAMES and any(_repeats(column, other) for other in names if names[other] != base):
            continue
        for number in count(1):
            other = fields.setdefault(base if number == 1 else f"{base}_{number}", column)
            if other is column or _repeats(column, other):
                break
            if base not in _PLAIN_NAMES and _are_disjoint(column, other):
                other.values.update(column.values)
                break
    return fields


def _repeats(column: Column, other: Column) -> bool:
    return column.values.items() <= other.values.items()
