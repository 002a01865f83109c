"""Turning the references written in a page into URLs."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import quote

from turbohtml import Element

from squeal import urls

# A long <base>, or an unclosed <a> that the parser reopens in every paragraph, lets a small page
# spell out terabytes of URLs. This is enough for a million ordinary links.
MAX_URL_CHARACTERS = 100_000_000

_MAX_CACHED = 500  # characters of base and target, which bounds the cache's memory

_MAX_SHARED = 1000  # references for each directory

_PADDING = "".join(map(chr, range(0x21)))
_IS_PLAIN_FRAGMENT = re.compile(r"[!#-;=?-_a-~]*").fullmatch  # nothing that URL parsing would change
_NEEDS_FILE_NAME = re.compile(r"(?:[^/:?]*+:)?[\t\n\r]*+(?:\?|\Z)").match  # a target without a path
_SAFE_IN_QUERY = "!$%&()*+,/:;=?@[\\]^`{|}"

# Python's encoder for each WHATWG name that it reads differently, or not at all.
_QUERY_CODECS = {
    "UTF-8": None,
    "UTF-16LE": None,
    "UTF-16BE": None,
    "replacement": None,
    "Big5": "cp950",
    "EUC-KR": "cp949",
    "ISO-8859-8-I": "iso8859-8",
    "Shift_JIS": "cp932",
    "windows-874": "cp874",
    "x-mac-cyrillic": "mac-cyrillic",
    "x-user-defined": "ascii",
}


class Resolver:
    """A resolver for the references of one page.

    Callers stop when `characters_left` runs out, and charge it for anything else that they copy per reference.
    """

    def __init__(self, url: str, bases: Iterable[Element], encoding: str) -> None:
        self.characters_left = MAX_URL_CHARACTERS
        self._codec = _QUERY_CODECS.get(encoding, encoding)
        self._base = _base_url(url, bases, self._codec)
        self._directory = urls.directory(self._base) if urls.is_http(self._base) else self._base
        self._base_length = len(self._base)
        self._shared = _cache_of(self._directory, self._codec) if self._base_length <= _MAX_CACHED else {}

    def resolve(self, reference: str) -> tuple[str, str | None]:
        """Return (URL, fragment). What cannot be parsed stays as written, so that it can be reported."""
        self.characters_left -= self._base_length + len(reference)
        if known := self._shared.get(reference):
            return known
        if reference[:1] == "#" and _IS_PLAIN_FRAGMENT(reference, 1):
            return self._base, reference[1:]
        target, mark, fragment = reference.strip(_PADDING).partition("#")
        if not target and mark:
            return self._with_fragment(self._base, reference, mark, fragment)
        if _NEEDS_FILE_NAME(target) or self._base_length + len(reference) > _MAX_CACHED:
            return self._with_fragment(_join(self._base, target, self._codec), reference, mark, fragment)
        resolved = self._with_fragment(_cached_join(self._directory, target, self._codec), reference, mark, fragment)
        if len(self._shared) < _MAX_SHARED:
            self._shared[reference] = resolved
        return resolved

    @staticmethod
    def _with_fragment(url: str | None, reference: str, mark: str, fragment: str) -> tuple[str, str | None]:
        if url is None:
            return reference.strip(_PADDING), None
        if not mark:
            return url, None
        return url, fragment if _IS_PLAIN_FRAGMENT(fragment) else _encode_fragment(fragment)


@lru_cache(maxsize=64)
def _cache_of(directory: str, codec: str | None) -> dict[str, tuple[str, str | None]]:
    """Return the cache of resolved references for a directory, whose pages link to much the same places."""
    return {}


def _base_url(url: str, bases: Iterable[Element], codec: str | None) -> str:
    url = urls.normalize(url) or url
    href = next((base.attr("href") for base in bases if "href" in base.attrs), None)
    stated = href and _join(url, href.strip(_PADDING).partition("#")[0], codec)
    return stated if stated and not stated.startswith(("data:", "javascript:")) else url


def _join(base: str, target: str, codec: str | None) -> str | None:
    # The # keeps a space that stood before a fragment from being trimmed as padding.
    resolved = urls.resolve(base, target + "#")
    if resolved and codec and not target.isascii() and urls.is_http(resolved[0]):
        resolved = urls.resolve(base, _encode_query(target, codec) + "#")
    return resolved[0] if resolved else None


_cached_join = lru_cache(maxsize=32768)(_join)


def _encode_fragment(fragment: str) -> str | None:
    resolved = urls.resolve("about:blank", "#" + fragment)
    return resolved[1] if resolved else None


def _encode_query(reference: str, codec: str) -> str:
    """Return `reference` with its query in the page's own encoding, which is how browsers send it."""
    path, mark, query = reference.partition("?")
    query = re.sub("[\t\n\r]", "", query)
    return path + mark + quote(query, _SAFE_IN_QUERY, codec, "squeal-query")


def _as_character_references(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    missing = error.object[error.start : error.end]
    return "".join(f"%26%23{ord(character)}%3B" for character in missing), error.end


codecs.register_error("squeal-query", _as_character_references)
