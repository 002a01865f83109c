"""The tags of an HTML export, in order.

An HTML parser would misread these files. Exporters leave `&` bare in an address, so that `?a=1&reg` must stay as it
is, and some leave `<` bare in a title. So only the tags that give structure count, and only entities with a semicolon.
"""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from html.entities import html5
from typing import NamedTuple

# Whatever begins here also matches, if need be up to the end of the text. That keeps the scan linear.
_TAG = re.compile(
    r"""<!--.*?(?:-->|\Z)
      | <(/?(?:a|br|dd|dl|dt|h1|h3|hr|li|p|ul|body|html))(?=[\s/>]) ((?:=\s*+"[^"]*+"?|=\s*+'[^']*+'?|[^>])*+) (>?)""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE = re.compile(r"""([^\s=]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S*+)))?""")
_ENTITY = re.compile(r"&(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|\w{1,32};)")


class Tag(NamedTuple):
    name: str  # in lower case; an end tag's begins with /
    source: str  # of its attributes
    text: str  # from here to the next tag, with its entities

    @property
    def attributes(self) -> dict[str, str]:
        """With their entities."""
        return {name.lower(): "".join(value) for name, *value in _ATTRIBUTE.findall(self.source)}


def scan(text: str) -> Iterator[Tag]:
    """A comment is a tag without a name. So is a tag that was cut off."""
    name, source, end = "", "", 0
    for match in _TAG.finditer(text):
        yield Tag(name, source, text[end : match.start()])
        name, source, end = match[1].lower() if match[3] else "", match[2] or "", match.end()
    yield Tag(name, source, text[end:])


def unescape(text: str) -> str:
    return _ENTITY.sub(lambda found: html.unescape(found[0]) if _is_entity(found[1]) else found[0], text)


def _is_entity(name: str) -> bool:
    return name.startswith("#") or name in html5
