"""Find the links in plain text."""

from __future__ import annotations

import re

from squeal.document.occurrences import Lines, Scan

# Brackets belong to a URL only in pairs, and punctuation at its end belongs to the sentence.
_CHARACTER = r"""[^\s<>"`()\[\]\\|\x00-\x1f\u200b\u2013\u2014\u2018-\u201f\u2026«»\u3000-\u303f\uff01-\uff1f]"""
_BRACKETED = rf"\((?:{_CHARACTER}|\({_CHARACTER}*+\))*+\)|\[{_CHARACTER}*+\]"
BARE_URL = rf"(?<![A-Za-z0-9])(?i:https?)://(?=[\w\[])(?:{_CHARACTER}|{_BRACKETED})+(?<![.,;:!?'*~])"


def scan_plain(text: str) -> Scan:
    lines = Lines(text)
    return Scan([lines.occurrence(url[0], url.span(), "bare") for url in re.finditer(BARE_URL, text)])


def blanked(text: str) -> str:
    """Put spaces in place of all but the line ends, so that offsets stay true."""
    return re.sub(r"[^\r\n]", " ", text)
