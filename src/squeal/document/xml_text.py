"""Prepare the text of an XML document for a parser, so that no DTD is read and no entity of its own is expanded."""

from __future__ import annotations

import re
from html.entities import html5

_PROLOG = re.compile(
    r"""(?:[\s\ufeff]+ | <\?[^>]*> | <!--.*?-->
        | <!DOCTYPE(?:[^\[>"']+ | "[^"]*" | '[^']*' | \[(?:<!--.*?(?:-->|\Z) | "[^"]*" | '[^']*' | [^\]])*+\])*+>
    )*+""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_REFERENCE = re.compile(
    r"""(?P<literal><!\[CDATA\[.*?(?:\]\]>|\Z) | <!--.*?(?:-->|\Z))
        | &(?!(?:amp|lt|gt|quot|apos);) (?:(?P<name>\w{1,32};) | \#(?P<number>[0-9]{1,8}|x[0-9a-fA-F]{1,8});)?""",
    re.VERBOSE | re.DOTALL,
)
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def from_root(text: str) -> str:
    """Return the text without what may stand before a root element: white space, declarations, comments and a DTD."""
    prolog = _PROLOG.match(text)
    return text[prolog.end() :] if prolog else text


def mend(xml: str) -> tuple[str, bool]:
    """Return the XML with only the characters and references that XML has, and whether it had faults in those.

    HTML's names for characters are read, and are no fault. Any other entity stays as text.

    >>> mend("<a>caf&eacute; & &bomb;</a>")
    ('<a>caf&#233; &amp; &amp;bomb;</a>', True)
    """
    xml, faults = _FORBIDDEN.subn(" ", xml)

    def replacement(found: re.Match[str]) -> str:
        nonlocal faults
        if found["literal"] or (found["number"] and _is_character(found["number"])):
            return found[0]
        if found["name"] in html5:
            return "".join(f"&#{ord(character)};" for character in html5[found["name"]])
        faults += 1
        return " " if found["number"] else "&amp;" + found[0][1:]

    mended = _REFERENCE.sub(replacement, xml)
    return mended, faults > 0


def _is_character(number: str) -> bool:
    code = int(number[1:], 16) if number.startswith("x") else int(number)
    return code <= 0x10FFFF and not _FORBIDDEN.match(chr(code))
