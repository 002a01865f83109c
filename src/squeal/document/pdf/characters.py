"""Undo what typesetting does to text: ligatures, control codes, and URLs that are broken across lines."""

from __future__ import annotations

import re
import unicodedata

_LIGATURE = re.compile("[\ufb00-\ufb06\u2f00-\u2fd5]")  # and Kangxi radicals, which fonts confuse with ideographs
# TeX's bitmap fonts do not say what their glyphs mean. In its T1 encoding, these codes in a word are ligatures.
_T1_LIGATURES = {"\x1b": "ff", "\x1c": "fi", "\x1d": "fl", "\x1e": "ffi", "\x1f": "ffl"}
_T1_LIGATURE = re.compile(r"[\x1b-\x1f](?:(?=[a-z]{2})|(?<=[A-Za-z][a-z].))")
_UNPRINTED = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u00ad\u200b\ufeff\ufffe\uffff\ue000-\uf8ff]")

# A URL is broken at its punctuation, and what follows counts only if it looks like a path or a file name.
_REST_OF_URL = re.compile(
    r"""(?x) (?: (?P<dot>\.) | (?<=[/_=?&]) | (?=\ ?\r\n[/.]) ) \ ?\r\n (?!https?:|www\.|and/or)
    (?P<rest> (?=[a-z0-9/.~]) (?=[\w.~%-]*(?:/|\.[a-z]{2,5}\b)) [\w./~%?=&\#+-]*[\w/] ) (?![\w@])""",
    re.ASCII,
)


def cleaned(text: str) -> str:
    """Return printed characters and single spaces, with ligatures spelled out and surrogates paired."""
    if not text.isascii():
        text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
        text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    text = _T1_LIGATURE.sub(lambda found: _T1_LIGATURES[found[0]], text)
    return " ".join(_UNPRINTED.sub("", text).split())


def rest_of_url(characters: str, end: int) -> str:
    """Return what the following lines add to a URL that seems to stop at `end`."""
    rest = ""
    while found := _REST_OF_URL.match(characters, end):
        rest, end = rest + (found["dot"] or "") + found["rest"], found.end()
    return rest
