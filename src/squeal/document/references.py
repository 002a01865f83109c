"""Turning the references written in a page into URLs."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterable
from urllib.parse import quote

from turbohtml import Element

from squeal import urls

# A long <base>, or an unclosed <a> that the parser reopens in every paragraph, lets a small page
# spell out terabytes of URLs. This is enough for a million ordinary links.
MAX_URL_CHARACTERS = 100_000_000

_PADDING = "".join(map(chr, range(0x21)))
_IS_PLAIN_FRAGMENT = re.compile(r"[!#-;=?-_a-~]*").fullmatch  # nothing that URL parsing would change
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
    """Resolves the references of one page, each distinct target once.

    Callers stop when `allowance` runs out, and charge it for anything else that they copy per reference.
    """

    def __init__(self, url: str, bases: Iterable[Element], encoding: str) -> None:
        self._codec = _QUERY_CODECS.get(encoding, encoding)
        self._targets: dict[str, str | None] = {}
        self.allowance = MAX_URL_CHARACTERS
        self._base = url
        href = next((base.attr("href") for base in bases if "href" in base.attrs), None)
        stated = href and self._join(href.strip(_PADDING))
        if stated and not stated.startswith(("data:", "javascript:")):
            self._base = stated

    def resolve(self, reference: str) -> tuple[str, str | None]:
        """(URL, fragment). What cannot be parsed stays as written, so that it can be reported."""
        self.allowance -= len(self._base) + len(reference)
        written = reference.strip(_PADDING)
        target, mark, fragment = written.partition("#")
        target += mark  # with it, a space before the # is not taken for padding
        try:
            url = self._targets[target]
        except KeyError:
            url = self._targets[target] = self._join(target)
        if url is None:
            return written, None
        if not mark:
            return url, None
        return url, fragment if _IS_PLAIN_FRAGMENT(fragment) else _encode_fragment(fragment)

    def _join(self, reference: str) -> str | None:
        resolved = urls.resolve(self._base, reference)
        if resolved and self._codec and not reference.isascii() and urls.is_http(resolved[0]):
            resolved = urls.resolve(self._base, _encode_query(reference, self._codec))
        return resolved[0] if resolved else None


def _encode_fragment(fragment: str) -> str | None:
    resolved = urls.resolve("about:blank", "#" + fragment)
    return resolved[1] if resolved else None


def _encode_query(reference: str, codec: str) -> str:
    """`reference` with its query in the page's own encoding, which is how browsers send it."""
    path, mark, query = reference.partition("#")[0].partition("?")
    query = re.sub("[\t\n\r]", "", query)
    return path + mark + quote(query, _SAFE_IN_QUERY, codec, "squeal-query")


def _as_character_references(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    missing = error.object[error.start : error.end]
    return "".join(f"%26%23{ord(character)}%3B" for character in missing), error.end


codecs.register_error("squeal-query", _as_character_references)
