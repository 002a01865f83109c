"""What one cell of an HTML table says: its value without footnote marks, or what its pictures stand for."""

from __future__ import annotations

import re

from turbohtml import Element, Text

from squeal.document.cells import Cell
from squeal.document.hiding import is_hidden, is_switched_off
from squeal.document.tables import DASH
from squeal.document.visible import collapse, lines

_BRACKETED_MARK = r"\[(?:(?:[nN]ote|[nN]b|[nN]) ?)?(?:\d{1,3}|[a-z])\]"
_TRAILING_MARKS = re.compile(rf"(?<=[^\s\]†‡*])(?:(?<=[\d%])\*{{1,3}}| ?(?:{_BRACKETED_MARK}|[†‡])){{1,9}}$")
_NOTE_NUMBERS = re.compile(r"\(?(?:\d{1,2}|[a-z])\)?(?:, ?(?:\d{1,2}|[a-z]))*")
_NUMBER_OR_INITIALS = re.compile(r"(?:\d%?|[A-Z]{2})$")
_WORD_WITHOUT_POWERS = re.compile(r"[^\W\d]{4}(?<!mile|iles|etre|eter|tres|ters|feet|inch)$")
_DIGITS_APART = re.compile(r"\d \d")
_KEEPS_ITS_PLACE = re.compile(r"visibility", re.IGNORECASE)
_WORDLESS = "img[alt], [title], [aria-label], input"


def plain_text(cell: Cell) -> str:
    """Return a cell's text without footnote marks, or nothing for a dash. In code, both mean something else."""
    if cell.text[-1:].isalnum():
        return cell.text
    text = "" if DASH.fullmatch(cell.text) else _TRAILING_MARKS.sub("", cell.text)
    return cell.text if text != cell.text and cell.element.select_one("code, tt, kbd, samp, pre") else text


def shown_value(cell: Cell) -> str:
    """Return what a cell shows. Without text, that is what its pictures and fields stand for."""
    if not cell.text:
        return ", ".join(dict.fromkeys(filter(None, map(_meaning, cell.element.select(_WORDLESS)))))
    if _DIGITS_APART.search(cell.text):  # 12 above 345 must not read as 12 345
        return re.sub(r"(?<=\d)\n(?=\d)", "; ", "\n".join(lines(cell.element))).replace("\n", " ")
    return cell.text


def _meaning(element: Element) -> str:
    if is_hidden(element):
        return ""
    if element.tag != "input":
        return collapse(element.attr("alt") or element.attr("aria-label") or element.attr("title") or "")
    kind = (element.attr("type") or "text").lower()
    if kind in ("checkbox", "radio"):
        return "✓" if "checked" in element.attrs else ""
    return collapse(element.attr("value") or "") if kind in ("text", "number", "date") else ""


def takes_no_place(cell: Element) -> bool:
    """Return whether a cell is switched off, so that those after it move up under other headings."""
    return bool(cell.attrs) and is_switched_off(cell) and not _KEEPS_ITS_PLACE.search(cell.attr("style") or "")


def is_filter(cell: Cell) -> bool:
    """Return whether a cell shows only a drop-down, and is no `th` that the drop-down might name."""
    options = cell.element.select("option") if cell.element.tag == "td" else []
    return any(collapse(option.text) == cell.text for option in options)


def starts_with_label(cell: Cell, heading: str) -> bool:
    """Return whether a cell starts with this heading, in an element of its own."""
    if not cell.text.startswith(heading):
        return False
    return any(collapse(part.text).removesuffix(":") == heading for part in cell.element.select("[class]:not(a)"))


def is_wholly(cell: Cell, selector: str) -> bool:
    """Return whether all the letters and digits of a cell are inside elements of one kind."""
    inside = "".join(element.text for element in cell.element.select(selector))
    return bool(inside) and sum(map(str.isalnum, inside)) >= sum(map(str.isalnum, cell.text))


def is_unlinked_mark(element: Element) -> bool:
    """Return whether raised text is a footnote mark. After a number, a unit or a variable, a number is a power."""
    text = element.text.strip()
    before = element.previous_sibling
    words = "" if before is None else (before.data if isinstance(before, Text) else before.text)[-4:]
    is_note_letter = text in ("a", "b", "c", "d") and _NUMBER_OR_INITIALS.search(words) is not None
    return is_note_letter or bool(_NOTE_NUMBERS.fullmatch(text) and _WORD_WITHOUT_POWERS.match(words))
