"""Read the `Link` header of RFC 8288."""

from __future__ import annotations

import re

_QUOTED = r'"(?:[^"\\]|\\.)*+"'
_LINK = re.compile(rf'<([^<>]*+)>((?:{_QUOTED}|[^,"<])*+)')
_PARAMETER = re.compile(rf";\s*+([^\s=;]++)\s*+(?:=\s*+({_QUOTED}|[^;]*))?")


def link_target(header: str, rel: str) -> str | None:
    """Return the first target that has this relation to the response, as it is written.

    >>> link_target('<a,b>; title="x, <y>; rel=next", </2>; rel="last NEXT"', "next")
    '/2'
    """
    for target, written in _LINK.findall(header):
        # Of a repeated parameter the first counts.
        parameters = {name.lower(): value.strip("\"' \t") for name, value in reversed(_PARAMETER.findall(written))}
        # An anchor makes it a link from something else.
        if rel in parameters.get("rel", "").lower().split() and not parameters.get("anchor"):
            return str(target).strip()
    return None
