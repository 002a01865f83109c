"""Search words, written so that no service reads them as operators."""

from __future__ import annotations

import re

_TERM = re.compile(r'"([^"]*)"|([^\s"]+)')
_CONNECTIVES = ("AND", "OR", "NOT")


def terms(query: str) -> list[str]:
    """The words and phrases, without those that are only punctuation. An unpaired quote is ignored."""
    found = (" ".join((phrase or word).split()) for phrase, word in _TERM.findall(query))
    return [term for term in found if any(map(str.isalnum, term))]


def literal(query: str) -> str:
    """Quote everything but plain words.

    >>> literal('otter -river OR "sea  lion" site:zoo')
    'otter "-river" "OR" "sea lion" "site:zoo"'
    """
    return " ".join(term if _is_plain(term) else f'"{term}"' for term in terms(query))


def _is_plain(term: str) -> bool:
    return term.isalnum() and term not in _CONNECTIVES
