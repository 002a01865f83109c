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

# These costs were set by judgement, and checked with benchmarks/examples.py.
_BY_WORDS = {1: 0.1, 2: 0.4}  # a delimiter of one word, and of two
_MARKS_ALONE = 0.3  # a delimiter of punctuation that could stand anywhere
_NEEDLESS_END = 0.1  # a delimiter after a number


def occurrence(value: str, text: str) -> re.Match[str] | None:
    """Find a value in a text, other than as a piece of a longer word or number."""
    if value not in text:
        return None
    start = _boundary(value[0], for_digit=r"(?<!\d)(?<!\d[.,])", for_letter=f"(?<!{_LETTER})")
    end = _boundary(value[-1], for_digit=r"(?![.,]?\d)", for_letter=f"(?!{_LETTER})")
    return re.search(start + re.escape(value) + end, text)


def _boundary(character: str, for_digit: str, for_letter: str) -> str:
    if character.isdigit():
        return for_digit
    return for_letter if character.isalpha() else ""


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
                yield left + number + right, left_cost + right_cost + _NEEDLESS_END
                if before:
                    yield left + number, left_cost + (0 if re.search(r"[^\W\d]", left) else _MARKS_ALONE)
            elif len(before + after) <= _CONTEXT or not _IN_PROSE(f"{before[-2:]}|{after[:2]}"):
                yield f"{left}(.+?){right}", left_cost + right_cost


def _delimiters(text: str, piece: re.Pattern[str], direction: int) -> Iterator[tuple[str, float]]:
    """Yield what may mark one end of the value: the next word or two, or just the punctuation.

    `direction` is -1 for the text before the value, which is read backwards, and 1 for the text after it.
    """
    if not re.search(r"\w", text):
        marks_only = re.sub(r"\s+", r"\\s*", _literal(text))
        yield (f"^{marks_only}" if direction < 0 else f"{marks_only}$"), 0.0
        return
    pieces = piece.findall(text)[::direction]
    for count, cost in _BY_WORDS.items():
        if len(pieces) >= count:
            yield _literal("".join(pieces[:count][::direction])), cost
    marks = re.match(r"\W*", text[::direction])
    if marks and marks[0].strip():
        # The word beyond a separator is often another value. A hyphen may be part of a value, so cannot end one.
        is_separator = re.search(r"[|·•,()—–]" if direction > 0 else r"[|·•,()—–]| - ", marks[0])
        yield _literal(marks[0][::direction]), 0.0 if is_separator else _MARKS_ALONE


def _literal(text: str) -> str:
    """Return a pattern for a text, in which the numbers may be others."""
    return re.sub(r"\d+", r"\\d+", re.sub(r"[][\\.^$*+?{}|()]", r"\\\g<0>", text))
