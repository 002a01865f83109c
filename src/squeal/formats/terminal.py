"""Text from pages and files, made harmless for a terminal."""

from __future__ import annotations

import re

# Controls other than tab and newline, line separators, bidi embeddings and isolates, and lone surrogates.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    r"""`text` with everything that a terminal would obey spelled out. Tabs and newlines stay.

    The spelling is JSON's, so JSON keeps its meaning.

    >>> print(printable("\x1b[2Jgone"))
    \u001b[2Jgone
    """
    if text.isprintable():
        return text
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text.replace("\r\n", "\n"))
