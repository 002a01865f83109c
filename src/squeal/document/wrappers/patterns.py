"""Regular expressions that cut a value out of a longer text by what stands on each side: left-right wrappers."""

from __future__ import annotations

import re
from collections.abc import Iterator

_NUMBER = r"\d(?:[\d.,]*\d)?"
_LETTER = "[A-Za-z\u00c0-\u052f]"  # of the scripts that put spaces between words
_WORD_AND_MARKS = re.compile(r"\w+\W*")
_MARKS_AND_WORD = re.compile(r"\W*\w+")
_IN_PROSE = re.compile(r"\w \||\| \w").search  # only a space parts the value, at the bar, from another word
_CONTEXT = 60  # characters on each side in which to look for delimiters


def occurrence(value: str, text: str) -> re.Match[str] | None:
    """Find a value in a text, other than as a piece of a longer word or number."""
    if value not in text:
        return None
    start = r"(?<!\d)(?<!\d[.,])" if value[0].isdigit() else f"(?<!{_LETTER})" if value[0].isalpha() else ""
    end = r"(?![.,]?\d)" if value[-1].isdigit() else f"(?!{_LETTER})" if value[-1].isalpha() else ""
    return re.search(start + re.escape(value) + end, text)


def patterns(before: str, value: str, after: str) -> Iterator[tuple[str, float]]:
    """Yield patterns whose one group is the value, each with a cost.

    >>> print(min(patterns("Price: $", "4.50", " each"), key=lambda pair: pair[1])[0])
    Price: \\$(-?\\d(?:[\\d.,]*\\d)?)
    """
    is_number = re.fullmatch(f"-?{_NUMBER}", value)
    for left, left_cost in _delimiters(before[-_CONTEXT:], _WORD_AND_MARKS, -1):
        for right, right_cost in _delimiters(after[:_CONTEXT], _MARKS_AND_WORD, 1):
            if is_number:  # it ends by itself, so one side is enough
                number = f"(-?{_NUMBER})"
                yield left + number + right, left_cost + right_cost + 0.1
                if before:
                    yield left + number, left_cost + (0 if re.search(r"[^\W\d]", left) else 0.3)
            elif len(before + after) <= _CONTEXT or not _IN_PROSE(f"{before[-2:]}|{after[:2]}"):
                yield f"{left}(.+?){right}", left_cost + right_cost


def _delimiters(text: str, piece: re.Pattern[str], direction: int) -> Iterator[tuple[str, float]]:
    """Yield what may mark one end of the value: the next word or two, or just the punctuation."""
    if not re.search(r"\w", text):
        marks_only = re.sub(r"\s+", r"\\s*", _literal(text))
        yield (f"^{marks_only}" if direction < 0 else f"{marks_only}$"), 0.0
        return
    pieces = piece.findall(text)[::direction]
    for count, cost in ((1, 0.1), (2, 0.4)):
        if len(pieces) >= count:
            yield _literal("".join(pieces[:count][::direction])), cost
    marks = re.match(r"\W*", text[::direction])
    if marks and marks[0].strip():
        # The word beyond a separator is often another value. A hyphen may be part of a value, so cannot end one.
        is_separator = re.search(r"[|·•,()—–]" if direction > 0 else r"[|·•,()—–]| - ", marks[0])
        yield _literal(marks[0][::direction]), 0.0 if is_separator else 0.3


def _literal(text: str) -> str:
    """Return a pattern for a text, in which the numbers may be others."""
    return re.sub(r"\d+", r"\\d+", re.sub(r"[][\\.^$*+?{}|()]", r"\\\g<0>", text))
