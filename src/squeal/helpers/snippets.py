"""The passage of a text that best shows why a search found it."""

from __future__ import annotations

import re
from itertools import islice

from squeal.helpers.words import terms

_LENGTH = 160
_LEAD = 40  # characters before the first match
_MOST_MATCHES = 500


def snippet(text: str | None, query: str) -> str | None:
    if not text:
        return None
    text = " ".join(text.split())
    # Without the last letters of a long word, which the index's stemming ignores too.
    stems = [re.escape(term[: max(4, len(term) - 3)] if term.isalpha() else term) for term in terms(query)]
    pattern = "|".join(f"({stem})" for stem in stems) or "^"
    found = [(m.start(), m.lastindex) for m in islice(re.finditer(pattern, text, re.IGNORECASE), _MOST_MATCHES)]

    def variety(start: int) -> int:
        return len({term for offset, term in found if start <= offset < start + _LENGTH - _LEAD})

    first = max((offset for offset, _ in found), key=variety, default=0)
    start = text.find(" ", first - _LEAD, first) + 1 or first if first > _LEAD else 0
    end = len(text) if len(text) <= start + _LENGTH else max(text.rfind(" ", start, start + _LENGTH), first + _LEAD)
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
