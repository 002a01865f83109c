"""The words of a search: split them, quote them for a service, and find a snippet that shows them."""

from __future__ import annotations

import re
from itertools import islice

_TERM = re.compile(r'"([^"]*)"|([^\s"]+)')
_CONNECTIVES = ("AND", "OR", "NOT")
# No tuning of these is on record.
_LENGTH = 160  # characters of a snippet
_LEAD = 40  # characters before its first match
_MAX_MATCHES = 500  # that are considered for it


def terms(query: str) -> list[str]:
    """Return the words and phrases, except for mere punctuation. An unpaired quote is ignored."""
    found = (" ".join((phrase or word).split()) for phrase, word in _TERM.findall(query))
    return [term for term in found if any(map(str.isalnum, term))]


def quoted(query: str) -> list[str]:
    """Return those of the `terms` that are in quotes."""
    return [term for phrase, _ in _TERM.findall(query) for term in terms(f'"{phrase}"')]


def literal(query: str) -> str:
    """Quote everything but plain words, so that no service reads an operator.

    >>> literal('otter -river OR "sea  lion" site:zoo')
    'otter "-river" "OR" "sea lion" "site:zoo"'
    """
    return " ".join(term if term.isalnum() and term not in _CONNECTIVES else f'"{term}"' for term in terms(query))


def snippet(text: str | None, query: str) -> str | None:
    """Return the passage of a text that has most of the query's different terms."""
    if not text:
        return None
    text = " ".join(text.split())
    # Without the last letters of a long word, which the index's stemming ignores too.
    stems = [re.escape(term[: max(4, len(term) - 3)] if term.isalpha() else term) for term in terms(query)]
    pattern = "|".join(f"({stem})" for stem in stems) or "^"
    found = [(m.start(), m.lastindex) for m in islice(re.finditer(pattern, text, re.IGNORECASE), _MAX_MATCHES)]

    def variety(start: int) -> int:
        return len({term for offset, term in found if start <= offset < start + _LENGTH - _LEAD})

    first = max((offset for offset, _ in found), key=variety, default=0)
    start = text.find(" ", first - _LEAD, first) + 1 or first if first > _LEAD else 0
    end = len(text) if len(text) <= start + _LENGTH else max(text.rfind(" ", start, start + _LENGTH), first + _LEAD)
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
