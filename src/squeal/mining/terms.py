"""Text as terms: words stemmed by their language, and character bigrams in scripts that have no spaces."""

from __future__ import annotations

import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import filterfalse
from typing import Any

from squeal.mining.function_words import FUNCTION_WORDS

UNSPACED = "\u0e00-\u0eff\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"  # Thai, Lao, Khmer, kana and Han

# Korean has spaces, but joins particles to its words and has no stemmer, so pairs serve it better too.
_PAIRED = UNSPACED + "\uac00-\ud7af"
_VOWEL_SIGNS = "\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"  # `\w` would split a word at each of them
_TOKEN = f"([{_PAIRED}]+)|((?:[^\\W_{_PAIRED}]|[{_VOWEL_SIGNS}])+)"  # slow to compile, and seldom needed
_WORD = re.compile(r"[^\W_]+")
_ASCII_WORD = re.compile(r"[a-z0-9]+")
_ACCENT = re.compile("(?<=[a-zα-ω])[\u0300-\u036f]+")
_SEPARATORS_TO_SPACES = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))
_ANY_FUNCTION_WORD = frozenset().union(*FUNCTION_WORDS.values())
_SAMPLE = 2000  # characters from which a language is guessed
_MIN_FUNCTION_WORDS = 3  # function words that a guess needs; chosen by judgement

_stemming = threading.Lock()  # a stemmer has state


def words(text: str) -> list[str]:
    """Return the words of a text, in lower case and in order.

    >>> words("Sea-otters of 北海道")
    ['sea', 'otters', 'of', '北海', '海道']
    """
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    text = unicodedata.normalize("NFKC", text).replace("İ", "i").lower()
    if not re.search(f"[{_PAIRED}{_VOWEL_SIGNS}]", text):
        return _WORD.findall(text)
    found = []
    for run, word in re.findall(_TOKEN, text):
        found += [word] if word else [run[start : start + 2] for start in range(max(1, len(run) - 1))]
    return found


def separated(text: str) -> bytes:
    """Return UTF-8 with spaces for ASCII punctuation. That keeps the words, and splits far faster than they are found.

    >>> separated("Sea-otter's café").decode()
    'Sea otter s café'
    """
    return text.replace("\xa0", " ").encode(errors="replace").translate(_SEPARATORS_TO_SPACES)


def language_of(text: str, declared: str | None = None) -> str:
    """Return the declared language, unless the words clearly say another: templates often leave `en` in place."""
    pieces = separated(text[:_SAMPLE]).lower().decode().split()
    seen = _ANY_FUNCTION_WORD.intersection([*pieces, *words(" ".join(filterfalse(str.isascii, pieces)))])
    matches = Counter({language: len(seen & common) for language, common in FUNCTION_WORDS.items()})
    ((guess, most),) = matches.most_common(1)
    own = re.split("[-_]", (declared or "en").strip().lower())[0]
    own = "no" if own in ("nb", "nn") else own
    return (
        guess if own in matches and most >= max(_MIN_FUNCTION_WORDS, (2 if declared else 1) * matches[own] + 1) else own
    )


def terms(text: str, language: str) -> list[str]:
    """Return the stems in order, without stop words. A language that has no stemmer keeps its words whole.

    >>> terms("Die Häuser und das Haus", "de")
    ['haus', 'haus']
    """
    common = FUNCTION_WORDS.get(language, ())
    return stems([word for word in words(text) if word not in common], language)


def proper_names(text: str, language: str) -> set[str]:
    """Return the terms that a text only ever writes with an initial capital.

    >>> proper_names("Otters swim off Alaska, where NOAA counts each otter.", "en")
    {'alaska'}
    """
    written = set(_WORD.findall(" ".join(set(text.split()))))
    capitalised = {word for word in written if is_written_as_name(word, language)}
    return set(terms(" ".join(capitalised), language)).difference(terms(" ".join(written - capitalised), language))


def is_written_as_name(word: str, language: str) -> bool:
    """Return whether a word has an initial capital. In German that tells nothing."""
    return word.istitle() and word.isalpha() and language != "de"


def stem(word: str, language: str) -> str:
    with _stemming:
        return unaccented(stemmer.stemWord(word) if (stemmer := _stemmer(language)) else word)


def stems(found: Sequence[str], language: str) -> list[str]:
    distinct = list(set(found))
    with _stemming:
        stemmed = stemmer.stemWords(distinct) if (stemmer := _stemmer(language)) else distinct
    stem_of = dict(zip(distinct, map(unaccented, stemmed), strict=True))
    return [stem_of[word] for word in found]


def unaccented(text: str) -> str:
    """Remove the accents of lower-case Latin and Greek letters. In other scripts a mark makes another letter."""
    return text if text.isascii() else unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", text)))


@cache
def _stemmer(language: str) -> Any:
    import Stemmer

    try:
        return Stemmer.Stemmer(language, 0)
    except (KeyError, UnicodeError):
        return None
