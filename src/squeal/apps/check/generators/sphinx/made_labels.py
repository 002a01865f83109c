"""Tell whether an undefined label looks like one that an extension makes, given the extension's source."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property

from squeal.apps.check.generators.sphinx.manual import Manual, reference_key
from squeal.apps.check.generators.sphinx.repository import Repository, words_of


class MadeLabels:
    """A program takes a label from its input, or puts one together. Either way leaves a trace."""

    def __init__(self, manual: Manual, repository: Repository) -> None:
        self._manual, self._repository = manual, repository

    def may_come_from(self, code: str, label: str) -> bool:
        if not (words := words_of(label)):
            return True
        start, end = _ends(label)
        return (
            _is_beside_a_gap(code, start, end)
            or words[0] in self._argument_words
            or self._undefined_starts[start] > 1
            or (self._undefined_ends[end] > 1 and " " not in label)  # phrases often end alike by chance
            or self._repository.mentions(words)
        )

    @cached_property
    def _argument_words(self) -> set[str]:
        return {word for argument in self._manual.arguments for word in words_of(argument)}

    @cached_property
    def _undefined(self) -> list[tuple[str, str]]:
        used = {reference_key(each.target) for each in self._manual.references if each.kind == "label"}
        return [_ends(label) for label in used - self._manual.labels if words_of(label)]

    @cached_property
    def _undefined_starts(self) -> Counter[str]:
        return Counter(start for start, _ in self._undefined)

    @cached_property
    def _undefined_ends(self) -> Counter[str]:
        return Counter(end for _, end in self._undefined)


def _ends(label: str) -> tuple[str, str]:
    """Return the first and the last word. The first has no number, so that `e101` begins as `e102` does."""
    words = words_of(label)
    return words[0].rstrip("0123456789"), words[-1]


def _is_beside_a_gap(code: str, start: str, end: str) -> bool:
    """Tell whether a string has one of the words next to a value, as in `f"rule-{name}"` or `name + "-rule"`."""
    before_a_gap = rf"""(?<![^\W_]){re.escape(start)}[-_:. ]*(?:[{{%]|["']\s*\+)"""
    after_a_gap = rf"""(?:}}|%[sd]|\+\s*["'])[-_:. ]*{re.escape(end)}(?![^\W_])"""
    return bool(re.search(f"{before_a_gap}|{after_a_gap}", code, re.IGNORECASE))
