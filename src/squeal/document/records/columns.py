"""Reading columns of values out of aligned records."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import filterfalse, groupby, islice
from statistics import fmean
from typing import Literal

from turbohtml import Element, Text

from squeal.document.images import real_source
from squeal.document.records.alignment import Slot, align, children_of, is_struck
from squeal.document.records.blocks import leads_away
from squeal.document.records.names import class_name, kind_of
from squeal.document.visible import HEADINGS, collapse, lines, one_line

MAX_SLOTS = 2000  # in the template of one list; beyond these, text is not divided further
_SENTENCE = 80  # characters
_PRICE_WORDS = 6  # at most

_INLINE = frozenset({"a", "abbr", "b", "cite", "code", "em", "font", "i", "mark", "q", "span", "strong", "sub", "sup"})
_LABELLED = re.compile(r"([^\W\d][^:]{0,28}):(?: (.+))?")
_HIGHLIGHT = re.compile("highlight|match|keyword|term")
_SERIES_NAME = re.compile("tag|categor|genre|author")
_SEPARATORS = " |·•,;/()[]–—-"


@dataclass(eq=False)
class Column:
    """The values that one place in the template has, by the record's index."""

    slot: Slot
    role: Literal["text", "link", "image"]
    values: dict[int, str]
    attribute: str | None = None
    label: str | None = None  # what the record itself calls it, as in "Colour: red"

    @property
    def is_constant(self) -> bool:
        return len(self.values) > 1 and len(set(self.values.values())) == 1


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
        if with_text and (whole := _as_one_value(slot, children)):
            yield whole
            with_text = False
        if with_text and (labelled := _labelled_values(slot, children)):
            yield from labelled
            with_text = False
        if not children or not levels or self._slots_left < 0:
            if with_text:
                yield from _split_lines(_text_column(slot, _read(slot, one_line)))
            return
        parts = align(slot, children)
        self._slots_left -= len(parts)
        apart = parts if with_text else []
        around = []
        if with_text and (own := _read(slot, _own_text)) and not _only_joins_parts(own, children):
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
            written = _read(slot, lambda element: element.attr("href") if leads_away(element) else None)
            yield Column(slot, "link", {index: self._resolve(href) for index, href in written.items()}, "href")
        if "img" in tags:
            written = _read(slot, real_source)
            yield Column(slot, "image", {index: self._resolve(src) for index, src in written.items()}, "src")


def _read(slot: Slot, read: Callable[[Element], str | None]) -> dict[int, str]:
    return {index: value for index, element in slot.elements.items() if (value := read(element))}


def _attribute_column(slot: Slot, attribute: str) -> Column:
    return Column(slot, "text", _read(slot, lambda element: collapse(element.attr(attribute) or "")), attribute)


def _as_one_value(slot: Slot, children: dict[int, list[Element]]) -> Column | None:
    """Return the slot's column if its value is in an attribute, or is one thing although it has parts."""
    elements = slot.elements.values()
    for attribute in ("datetime", "content"):
        if all(element.attr(attribute) for element in elements):
            return _attribute_column(slot, attribute)
    if not any(element.text.strip() for element in elements):
        return _wordless_value(slot) if slot.parent else None
    if any(_is_cut_short(element) for element in elements) and all(element.attr("title") for element in elements):
        return _attribute_column(slot, "title")
    if children and slot.parent and _holds_for_most(_is_split_price, elements):
        return Column(slot, "text", _read(slot, _price))
    if slot.first.tag in HEADINGS | {"a"} and any(map(_is_split_into_words, children.values())):
        return Column(slot, "text", _read(slot, one_line))
    return None


def _holds_for_most(test: Callable[[Element], bool], elements: Collection[Element]) -> bool:
    """Return whether more than half of the elements pass a test. It stops as soon as half have failed."""
    failures = filterfalse(test, elements)
    return next(islice(failures, (len(elements) - 1) // 2, None), None) is None


def _wordless_value(slot: Slot) -> Column | None:
    """Return what a named element without text says in other ways, as the stars of a rating do."""
    name = class_name(slot.classes, known_only=True)
    if name is None or not ("rating" in name or "stars" in name):
        return None
    for attribute in ("data-rating", "aria-label", "title"):
        if slot.first.attr(attribute):
            return _attribute_column(slot, attribute)
    varying = _read(slot, lambda e: " ".join(c for c in (e.attr("class") or "").split() if c not in slot.classes))
    return Column(slot, "text", varying, "class") if varying else None


def _is_cut_short(element: Element) -> bool:
    if not (title := element.attr("title")):
        return False
    text = collapse(element.text)
    return text.endswith(("...", "…")) and collapse(title).startswith(text.rstrip(".… "))


def _is_split_price(element: Element) -> bool:
    """Return whether an element holds one price, whose currency or cents are styled apart."""
    if kind_of(" ".join(element.text.split(None, _PRICE_WORDS))[:100].strip()) != "price":
        return False
    kinds = [kind_of(collapse(child.text)) for child in children_of(element)]
    return bool(kinds) and (_has_cents(element) or "price" not in kinds)


def _is_split_into_words(children: list[Element]) -> bool:
    return (
        len(children) > 2
        and all(c.tag == "span" and len(c.text.split()) == 1 for c in children)
        and (len({child.attr("class") for child in children}) == 1)
    )


def _has_cents(element: Element) -> bool:
    return any(child.tag == "sup" and re.fullmatch(r"\d\d", child.text) for child in children_of(element))


def _price(element: Element) -> str:
    """Return a price as one text. Raised cents get the decimal point that their position stood for."""
    if not _has_cents(element):
        return one_line(element)
    return re.sub(r"(?<=\d)[.,]? ?(?=\d\d\D*$)", ".", collapse(element.text), count=1)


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
        for index, text in _read(part, one_line).items():
            items[index].append(text.strip(" ,"))
    return Column(slot, "text", {index: separator.join(texts) for index, texts in items.items()})


def _own_text(element: Element) -> str:
    text = " ".join([node.data for node in element if type(node) is Text]).strip()
    return text and collapse(text).strip(_SEPARATORS)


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


def _labelled_values(slot: Slot, children: dict[int, list[Element]]) -> list[Column]:
    """Return a column for each label, if one element holds several, as in "Phone: 1<br>Fax: 2"."""
    if any(child.tag not in _INLINE for found in children.values() for child in found):
        return []
    if not any(element.text.count(":") > 1 for element in slot.elements.values()):
        return []
    by_label: dict[str | None, dict[int, str]] = defaultdict(dict)
    for index, element in slot.elements.items():
        for segment in _segments(element):
            match = _LABELLED.fullmatch(segment)
            label, text = (match[1], match[2]) if match else (None, segment)
            if text:
                by_label[label][index] = f"{by_label[label].get(index, '')} {text}".lstrip()
    # A colon also occurs in titles, but what stands before it there does not recur.
    labels = [values for label, values in by_label.items() if label]
    if len(labels) < 2 or (len(slot.elements) > 1 and fmean(map(len, labels)) < 1.5):
        return []
    return [Column(slot, "text", values, label=label) for label, values in by_label.items()]


def _segments(element: Element) -> Iterator[str]:
    """Yield an element's lines, with a new one at each child that is a label."""
    copy = deepcopy(element)
    for child in children_of(copy):
        if child.text.rstrip().endswith(":"):
            child.insert_before(Element("br"))
            child.insert_after(Text(" "))
    return (line.strip(_SEPARATORS) for line in lines(copy))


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
    return [_text_column(column.slot, dict(zip(split, row, strict=True))) for row in zip(*split.values(), strict=True)]


def _stands_apart(part: Slot) -> bool:
    """Return whether an element amid text is a value or a label of its own, and not just emphasis."""
    element = part.first
    if element.tag == "img" or _HIGHLIGHT.search(element.attr("class") or ""):
        return False
    is_named = bool(element.attr("itemprop") or class_name(part.classes, known_only=element.tag != "span"))
    is_named = is_named and not any(map(_is_inside_sentence, part.elements.values()))
    return is_named or element.tag not in _INLINE or is_struck(element) or element.text.rstrip().endswith(":")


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
        return one_line(copy).strip(_SEPARATORS)

    def read(element: Element) -> str:
        # Where most records have a bare price, one on sale has two in elements of their own.
        return text_without(element, left_out.__contains__) or text_without(element, _is_not_current_price)

    column = _text_column(slot, _read(slot, read))
    column.label = column.label or next(filter(None, map(label_in, apart)), None)
    return column


def _is_not_current_price(element: Element) -> bool:
    return is_struck(element) or kind_of(one_line(element)) != "price"


def _text_column(slot: Slot, texts: dict[int, str]) -> Column:
    """Return a column of texts, without the label that all of them may start with."""
    texts = {index: text for index, text in texts.items() if text.strip(_SEPARATORS)}
    matches = {index: _LABELLED.fullmatch(text) for index, text in texts.items()}
    labels = {match and match[1] for match in matches.values()}
    if (
        len(labels) == 1
        and (label := labels.pop())
        and (len(texts) > 1 or not any(m and m[2] for m in matches.values()))
    ):
        return Column(slot, "text", {i: match[2] for i, match in matches.items() if match and match[2]}, label=label)
    return Column(slot, "text", texts, label=label_in(slot.previous) if slot.previous else None)


def label_in(slot: Slot) -> str | None:
    """Return the text of a slot that only says what the next one holds."""
    text = collapse(slot.first.text)
    is_label = text.endswith(":") or (slot.parent and (slot.first.tag in ("dt", "th") or "label" in slot.classes))
    return text if is_label and all(collapse(e.text) == text for e in slot.elements.values()) else None
