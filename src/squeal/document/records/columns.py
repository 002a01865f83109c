"""Reading columns of values out of aligned records, by walking down their common template."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from itertools import groupby
from statistics import fmean

from turbohtml import Element, Text

from squeal.document.images import real_source
from squeal.document.records.alignment import Slot, align, children_of, is_struck
from squeal.document.records.blocks import leads_away
from squeal.document.records.labels import INLINE, SEPARATORS, label_in, labelled_values, text_column
from squeal.document.records.names import class_name
from squeal.document.records.prices import is_not_current_price
from squeal.document.records.values import Column, as_one_value
from squeal.document.visible import collapse, lines, one_line

MAX_SLOTS = 2000  # in the template of one list; beyond these, text is not divided further
_SENTENCE = 80  # characters

_HIGHLIGHT = re.compile("highlight|match|keyword|term")
_SERIES_NAME = re.compile("tag|categor|genre|author")


def read_columns(records: Sequence[Sequence[Element]], resolve: Callable[[str], str], max_depth: int) -> list[Column]:
    """Return the columns of `records`, in reading order. Text deeper than `max_depth` is not divided."""
    reader = _Reader(resolve)
    if all(len(record) == 1 for record in records):
        roots = [Slot(None, {index: record[0] for index, record in enumerate(records)})]
    else:
        roots = align(None, dict(enumerate(records)))
    return [column for root in roots for column in reader.columns(root, max_depth, with_text=True) if column.values]


class _Reader:
    def __init__(self, resolve: Callable[[str], str]) -> None:
        self._resolve = resolve
        self._slots_left = MAX_SLOTS

    def columns(self, slot: Slot, levels: int, with_text: bool) -> Iterator[Column]:
        """Yield the columns at and under a slot. Without `with_text`, an ancestor has taken its text already."""
        yield from self._addresses(slot)
        if not with_text and not any(next(e.iter_elements(("a", "img")), None) for e in slot.elements.values()):
            return
        children = {index: found for index, element in slot.elements.items() if (found := children_of(element))}
        if with_text and (whole := as_one_value(slot, children)):
            yield whole
            with_text = False
        if with_text and (labelled := labelled_values(slot, children)):
            yield from labelled
            with_text = False
        if not children or not levels or self._slots_left < 0:
            if with_text:
                yield from _split_lines(text_column(slot, slot.read(one_line)))
            return
        parts = align(slot, children)
        self._slots_left -= len(parts)
        apart = parts if with_text else []
        around = []
        if with_text and (own := slot.read(_own_text)) and not _only_joins_parts(own, children):
            apart = [part for part in parts if _stands_apart(part) or _leads(part, slot)]
            around = _split_lines(_text_around(slot, apart))
        for _, alike in groupby(parts, key=lambda part: (part.first.tag, part.classes)):
            group = list(alike)
            if group[0] in apart and _is_series(slot, group):
                yield _joined(slot if group == parts else group[0], group, ", ")
            elif group[0] in apart and _is_one_text(group):
                yield _joined(group[0], group, " ")
            else:
                for part in group:
                    yield from self.columns(part, levels - 1, with_text=part in apart)
        yield from around

    def _addresses(self, slot: Slot) -> Iterator[Column]:
        tags = {element.tag for element in slot.elements.values()}
        if "a" in tags:
            written = slot.read(lambda element: element.attr("href") if leads_away(element) else None)
            yield Column(slot, "link", {index: self._resolve(href) for index, href in written.items()}, "href")
        if "img" in tags:
            written = slot.read(real_source)
            yield Column(slot, "image", {index: self._resolve(src) for index, src in written.items()}, "src")


def _is_series(parent: Slot, group: Sequence[Slot]) -> bool:
    """Return whether like siblings are any number of one thing, such as tags, and not a field each."""
    if len(group) < 2 or group[0].first.tag in ("td", "p"):
        return False
    items = [item for slot in group for item in slot.elements.values()]
    if any(re.search(r":|^\W*\d", item.text) or sum(bool(s.strip()) for s in item.strings) != 1 for item in items):
        return False
    if _SERIES_NAME.search(class_name([*group[0].classes, *parent.classes], known_only=True) or ""):
        return True
    varies = len({len(slot.elements) for slot in group}) > 1
    return len(group) > 2 and parent.parent is not None and (varies or items[0].tag == "a") and items[0].tag != "div"


def _is_one_text(group: Sequence[Slot]) -> bool:
    """Return whether like siblings are the paragraphs of one text."""
    if len(group) < 2 or group[0].first.tag != "p":
        return False
    return all(fmean(len(e.text) for e in slot.elements.values()) > _SENTENCE for slot in group[:2])


def _joined(slot: Slot, group: Sequence[Slot], separator: str) -> Column:
    items: dict[int, list[str]] = defaultdict(list)
    for part in group:
        for index, text in part.read(one_line).items():
            items[index].append(text.strip(" ,"))
    return Column(slot, "text", {index: separator.join(texts) for index, texts in items.items()})


def _own_text(element: Element) -> str:
    text = " ".join([node.data for node in element if type(node) is Text]).strip()
    return text and collapse(text).strip(SEPARATORS)


def _only_joins_parts(own: dict[int, str], children: dict[int, list[Element]]) -> bool:
    """Return whether the text between children is the same in every record, as the "by" before an author is."""
    if len(set(own.values())) > 1:
        return False
    beside_values = sum(any(child.text.strip() for child in children.get(index, ())) for index in own)
    return 2 * beside_values > max(len(own), 2)


def _leads(part: Slot, parent: Slot) -> bool:
    """Return whether a part starts the text of all its parents, as the name in a directory's entry does."""
    return parent.parent is None and all(
        index in part.elements and element.text.lstrip().startswith(part.elements[index].text.strip())
        for index, element in parent.elements.items()
    )


def _split_lines(column: Column) -> list[Column]:
    """Return a column for each line, if `br` divides every value into the same number of them."""
    elements = column.slot.elements
    if not column.values or column.label or not column.slot.first.select_one("br"):
        return [column]
    split = {index: [line for line in lines(elements[index]) if line in text] for index, text in column.values.items()}
    if any(" ".join(found) != column.values[index] for index, found in split.items()):
        return [column]
    if len({len(found) for found in split.values()}) > 1:
        return [column]
    return [text_column(column.slot, dict(zip(split, row, strict=True))) for row in zip(*split.values(), strict=True)]


def _stands_apart(part: Slot) -> bool:
    """Return whether an element amid text is a value or a label of its own, and not just emphasis."""
    element = part.first
    if element.tag == "img" or _HIGHLIGHT.search(element.attr("class") or ""):
        return False
    is_named = bool(element.attr("itemprop") or class_name(part.classes, known_only=element.tag != "span"))
    is_named = is_named and not any(map(_is_inside_sentence, part.elements.values()))
    return is_named or element.tag not in INLINE or is_struck(element) or element.text.rstrip().endswith(":")


def _is_inside_sentence(element: Element) -> bool:
    """Return whether several words stand right beside an element, so that taking it out would leave a hole."""
    sides = (element.previous_sibling, element.next_sibling)
    before, after = (len(side.data.split()) if isinstance(side, Text) else 0 for side in sides)
    return min(before, after) > 0 and before + after > 3


def _text_around(slot: Slot, apart: Iterable[Slot]) -> Column:
    """Return the column of a slot's text without those of its parts that stand apart."""
    left_out = {element for part in apart for element in part.elements.values()}

    def text_without(element: Element, is_left_out: Callable[[Element], bool]) -> str:
        places = [place for place, node in enumerate(element) if isinstance(node, Element) and is_left_out(node)]
        if not places:
            return one_line(element)
        copy = deepcopy(element)
        nodes = list(copy)
        for place in places:
            nodes[place].replace_with(Text(" "))
        return one_line(copy).strip(SEPARATORS)

    def read(element: Element) -> str:
        # Where most records have a bare price, one on sale has two in elements of their own.
        return text_without(element, left_out.__contains__) or text_without(element, is_not_current_price)

    column = text_column(slot, slot.read(read))
    column.label = column.label or next(filter(None, map(label_in, apart)), None)
    return column
