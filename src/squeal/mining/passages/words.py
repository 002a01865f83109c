"""The terms under which a passage is indexed, and those that a question seeks."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from squeal.mining.function_words import FUNCTION_WORDS
from squeal.mining.passages.question import Question
from squeal.mining.terms import UNSPACED, language_of, stems, words

_HAN = re.compile("[\u3400-\u9fff\uf900-\ufaff]")
_CAMEL_CASE = re.compile(r"\b[A-Za-z]*[a-z][A-Z][a-z]\w*")
_CAMEL_HUMP = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# url_for, --leak-check, read-only, and each two neighbours of os.path.join. Only the start of a word is tried.
_COMPOUND = re.compile(r"(?<![\w-])(?:--[a-z][\w-]*|[a-z0-9]*_\w*|[a-z]+(?:-[a-z]+)+)", re.ASCII)
_DOTTED = re.compile(r"(?<!\w)(?=([a-z_]\w+\.[a-z_]\w+))", re.ASCII)
_MAX_TERM = 100  # characters of a compound
_SPACED_WORD = re.compile(f"[^\\W_{UNSPACED}]+")
_STRESSED = re.compile(r'"[^"]*"|\b[A-Z]{2,}\b')
_CONTRACTION = re.compile(r"(?i)\b\w+n['’]t\b|['’](?:ll|re|ve|m|d)\b")

Word = frozenset[str]  # one word of a question, as its stem in each language that is searched


def index_terms(text: str, language: str) -> list[str]:
    """Return the stems of a text in order, and after them the parts and the compounds of its words.

    >>> index_terms("Two HashMaps of 北海", "en")
    ['two', 'hashmap', 'of', '北海', 'hash', 'map', '北', '海']
    """
    humps = [hump.lower() for name in _CAMEL_CASE.findall(text) for hump in _CAMEL_HUMP.findall(name)]
    return stems(words(text) + humps, language) + _compounds(text) + ([] if text.isascii() else _HAN.findall(text))


def _compounds(text: str) -> list[str]:
    """Return the names that are made of several words, whole.

    >>> _compounds("Call flask.url_for() with --dry-run.")
    ['url_for', '--dry-run', 'flask.url_for']
    """
    text = text.lower()
    return [name for name in _COMPOUND.findall(text) + _DOTTED.findall(text) if len(name) <= _MAX_TERM and name != "_"]


def question_words(question: str, languages: Sequence[str]) -> dict[Word, str]:
    """Return the words that a question seeks, each with its spelling. `languages` has the commonest first.

    A question is too short to tell its language, so a word is stemmed in each. Function words are left out, unless they
    are quoted or in capitals, as in SQL, or there are no others.

    >>> list(question_words("How do I filter with OR?", ["en"]).values())
    ['filter', 'or']
    """
    every = words(question)
    language = max(languages or ["en"], key=lambda one: len(FUNCTION_WORDS.get(one, frozenset()).intersection(every)))
    stressed = set(words(" ".join(_STRESSED.findall(question)))) if not question.isupper() else set()
    common = FUNCTION_WORDS.get(language, frozenset()) - stressed
    sought = [word for word in words(_CONTRACTION.sub(" ", question)) if word not in common] or every
    sought += _HAN.findall(question)
    by_language = [stems(sought, one) for one in languages or ["en"]]
    stemmed = {frozenset(forms): word for word, *forms in zip(sought, *by_language, strict=True)}
    return stemmed | {frozenset([name]): name for name in _compounds(question)}


def absent_words(spellings: Iterable[str]) -> list[str]:
    """Return those of a question's unmatched terms that its writer would know as words."""
    return [word for word in spellings if _SPACED_WORD.fullmatch(word) and len(word) > 2]


def matching_spans(text: str, query: str) -> list[tuple[int, int]]:
    """Return where a text has the words of a question, in any form. Spans that touch are joined."""
    language = language_of(text)
    sought = question_words(Question.parse(query).text, [language])
    wanted = frozenset().union(*sought)
    spans = [word.span() for word in _SPACED_WORD.finditer(text) if wanted & _terms_of_word(word[0], language)]
    for name in (name for name in sought.values() if name in _compounds(query)):
        spans += [found.span() for found in re.finditer(re.escape(name), text, re.IGNORECASE)]
    # A single character is too weak a match to show, unless nothing longer matches.
    unspaced = [word for word in sought.values() if not _SPACED_WORD.search(word) and word in text]
    for word in [word for word in unspaced if len(word) > 1] or unspaced:
        spans += [found.span() for found in re.finditer(re.escape(word), text)]
    joined: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


@lru_cache(4096)
def _terms_of_word(word: str, language: str) -> frozenset[str]:
    return frozenset(index_terms(word, language))


def matching_words(text: str, query: str) -> str:
    """Return the words of a question that a text has, as the text spells them.

    >>> matching_words("Backups: how to back a database up", "how do I make a backup of databases?")
    'Backups, database'
    """
    found: dict[str, str] = {}
    for start, end in matching_spans(text, query):
        found.setdefault(text[start:end].lower(), text[start:end])
    return ", ".join(found.values())
