"""From the lines on the pages to running heads, paragraphs and a title. The thresholds were chosen by judgement."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from squeal.document.pdf.model import SOFT_HYPHEN, Block, Line

# In units of the font's size:
_MAX_LEADING = 1.7  # from one baseline of a paragraph to the next
_MIN_HEAD_GAP = 1.8  # from a running head to the text
_MIN_COLUMN = 12  # a narrower line is an item of a list or a table, not a full line of prose
_CHARACTER_WIDTH = 0.6

_NEARBY = 4  # lines on each side, which show how wide the column is
_MAX_TITLE_LINES = 4
_NUMBER = re.compile(r"\d{1,6}")
_ROMAN_NUMBER = re.compile(r"^[ivxlc]+\b|\b[ivxlc]+$")
_ITEM = re.compile(r"[•◦▪■●‣∗*–-] |\(?(?:\d{1,2}|[a-z])[.)] ")
_LEADER = re.compile(r"(?:\. ?){5}")  # the dots in a table of contents
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_WORD = re.compile(r"\w+(?:-\w+)*")


def body_size(lines: Sequence[Line]) -> float:
    """Return the font size in which most of the text is set."""
    characters: Counter[float] = Counter()
    for line in lines:
        characters[round(line.size, 1)] += len(line.text)
    return max(characters, key=characters.__getitem__, default=0)


def mark_running_heads(pages: Sequence[Sequence[Line]]) -> None:
    """Mark the lines that stand apart in the margin, at a height where most pages repeat one another's words."""
    largest = 1.15 * body_size([line for page in pages for line in page])
    by_height: defaultdict[float, list[Line]] = defaultdict(list)
    for page in pages:
        for line in _outermost(page):
            if line.size <= largest and not line.is_heading:
                by_height[line.baseline // 2].append(line)
    for lines in by_height.values():
        times = Counter(wording for line in lines for wording in _wordings(line))
        repeated = [line for line in lines if any(times[wording] > 1 for wording in _wordings(line))]
        # Where nearly every page has such a line, the head of a one-page chapter need not be repeated.
        is_band = len(repeated) > max(len(lines), len(pages)) / 2
        if len({line.page for line in repeated}) >= max(2, len(pages) / 10):
            for line in lines if is_band else repeated:
                line.is_running_head = True


def _wordings(line: Line) -> Iterator[str]:
    """Yield a line's text in each form that would be the same on other pages, if one of its numbers is the page's."""
    yield _ROMAN_NUMBER.sub("#", line.text)
    for number in _NUMBER.finditer(line.text):
        yield f"{line.text[: number.start()]}#{int(number[0]) - line.page}{line.text[number.end() :]}"


def _outermost(page: Sequence[Line]) -> Iterator[Line]:
    """Yield the lines of a page's top and bottom rows, if those are in the margin and apart from the rest."""
    for downwards in (True, False):
        lines = sorted(page, key=lambda line: line.baseline, reverse=downwards)
        for count, (line, following) in enumerate(pairwise(lines), 1):
            if not line.in_margin or abs(line.baseline - lines[0].baseline) > _MAX_LEADING * line.size:
                break
            if abs(line.baseline - following.baseline) > _MIN_HEAD_GAP * line.size:
                yield from lines[:count]
                break


class Joiner:
    """Joins the lines of a paragraph. The rest of the document shows whether a hyphen belongs to its word."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self._words = set(_WORD.findall(" ".join(line.text for line in lines).lower()))

    def join(self, lines: Sequence[Line]) -> str:
        pieces = [lines[0].text]
        for before, after in pairwise(line.text for line in lines):
            pieces += self._between(before, after), after
        text = "".join(pieces).strip()
        return text.replace(SOFT_HYPHEN, "") + "-" * text.endswith(SOFT_HYPHEN)

    def _between(self, before: str, after: str) -> str:
        if before.endswith(SOFT_HYPHEN):
            return "-" * self._is_compound(before[:-1].rpartition(" ")[2], after.partition(" ")[0])
        is_unspaced = _UNSPACED.match(before[-1:]) and _UNSPACED.match(after)
        return "" if is_unspaced or (before.endswith("-") and before[-2:-1].isalnum()) else " "

    def _is_compound(self, start: str, end: str) -> bool:
        first, second = _WORD.findall(start.lower()), _WORD.match(end.lower())
        if not first or not second or "://" in start:
            return True
        if first[-1] + second[0] in self._words:
            return False
        changes_kind = not end[0].isalpha() or (end[0].isupper() and start[-1].islower())
        return changes_kind or "-" in start or f"{first[-1]}-{second[0]}" in self._words


def blocks(lines: Sequence[Line], joiner: Joiner) -> Iterator[Block]:
    for group in _paragraphs(lines):
        first, text = group[0], joiner.join(group)
        links = [link for line in group for link in line.links]
        for bookmark in first.bookmarks:
            is_printed = first.is_heading and bookmark is first.bookmarks[-1]
            own_text, own_links = (text, links) if is_printed else ("", [])
            yield Block(bookmark.page, own_text, own_links, level=bookmark.level, heading=bookmark.title)
        if not first.is_heading:
            yield Block(first.page, text, links, first.is_running_head)


def _paragraphs(lines: Sequence[Line]) -> Iterator[list[Line]]:
    paragraph: list[Line] = []
    for number, line in enumerate(lines):
        if paragraph and not _continues(paragraph[-1], line, lines[max(0, number - _NEARBY) : number + _NEARBY]):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    if paragraph:
        yield paragraph


def _continues(last: Line, line: Line, nearby: Sequence[Line]) -> bool:
    if line.bookmarks or line.page != last.page or line.is_running_head or last.is_running_head:
        return False
    if line.is_heading or last.is_heading:
        return line.is_heading
    if last.text.endswith(SOFT_HYPHEN):
        return True
    drop = last.baseline - line.baseline
    if abs(drop) < last.size / 2 and 0 <= line.left - last.right < last.size:  # after a superscript or a new font
        return True
    if not _same_size(last, line) or not 0 < drop <= _MAX_LEADING * last.size:
        return False
    if _ITEM.match(line.text) or _LEADER.search(last.text) or last.right - last.left < _MIN_COLUMN * last.size:
        return False
    # A line was wrapped if the next word would not have fitted on it.
    word = 1 if _UNSPACED.match(line.text) else len(line.text.partition(" ")[0])
    aligned = [each for each in nearby if each.page == line.page and abs(each.left - line.left) < 2 * line.size]
    edge = max(each.right for each in (line, *aligned))
    return last.right + (word + 2) * _CHARACTER_WIDTH * line.size > edge


def _same_size(one: Line, other: Line) -> bool:
    return abs(one.size - other.size) <= 0.12 * one.size


def largest_text(page: Sequence[Line], joiner: Joiner) -> str | None:
    """Return the first run of lines in a page's largest font, or only its first line if that is the font of prose."""
    lines = [line for line in page if line.is_upright and sum(map(str.isalpha, line.text)) > 1]
    if not lines:
        return None
    size = max(line.size for line in lines)
    start = next(number for number, line in enumerate(lines) if line.size >= 0.98 * size)
    pairs = takewhile(
        lambda pair: pair[1].size >= 0.98 * size and abs(pair[0].baseline - pair[1].baseline) < 2 * size,
        pairwise(lines[start:]),
    )
    run = [lines[start], *(line for _, line in pairs)]
    is_prose = len(run) > _MAX_TITLE_LINES or (size < 14 and size <= 1.05 * body_size(page))
    return joiner.join(run[:1] if is_prose else run)
