"""Put new addresses in place of old ones, and describe the change as a unified diff."""

from __future__ import annotations

import difflib
import io
import os
import re
from collections.abc import Mapping

from squeal.document.occurrences import Spelling, Syntax

_FRAGMENT = re.compile(r"(?<!&)\\?#")  # `&#` begins a character reference
_UNSAFE_ANYWHERE = r"""[\s"'<>`\\|]"""
_UNSAFE: dict[Syntax, str] = {
    "attribute": _UNSAFE_ANYWHERE,
    "srcset": rf"{_UNSAFE_ANYWHERE}|,$",
    "markdown": rf"{_UNSAFE_ANYWHERE}|[()]",
    "rst": rf"{_UNSAFE_ANYWHERE}|_$",
    "css": rf"{_UNSAFE_ANYWHERE}|[()]",
    "verbatim": r"[\r\n]",
    "bare": rf"{_UNSAFE_ANYWHERE}|[()]|(?<!//)\[|\](?![:/])|[.,;:!?*~_]$",
}
_AMPERSAND: dict[Syntax, str] = {"attribute": "&", "srcset": "&", "markdown": r"&(?=#?\w+;)"}


def rewritten(text: str, addresses: Mapping[Spelling, str]) -> str:
    """Replace the addresses in `text`. Each link keeps its fragment, as it was spelled, unless it is given another."""
    pieces: list[str] = []
    copied = 0
    for (start, end, syntax), address in sorted(addresses.items()):
        fragment = _FRAGMENT.search(text, start, end)
        pieces += text[copied:start], _escaped(address, syntax)
        copied = fragment.start() if fragment and "#" not in address else end
    return "".join(pieces) + text[copied:]


def _escaped(address: str, syntax: Syntax) -> str:
    address = re.sub(_UNSAFE[syntax], lambda found: f"%{ord(found[0]):02X}", address)
    return re.sub(_AMPERSAND[syntax], "&amp;", address) if syntax in _AMPERSAND else address


def unified_diff(name: str, before: bytes, after: bytes) -> bytes:
    """Return the diff as bytes, since `patch` must find the file's own encoding and line ends in it."""
    old, new = io.BytesIO(before).readlines(), io.BytesIO(after).readlines()
    lines = difflib.diff_bytes(difflib.unified_diff, old, new, _header(f"a/{name}"), _header(f"b/{name}"))
    return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)


def _header(name: str) -> bytes:
    plain = os.fsencode(name)
    quoted = re.sub(rb'[\x00-\x1f"\\]', lambda found: b"\\%03o" % found[0][0], plain)
    return b'"%s"' % quoted if quoted != plain else plain + b"\t" * (b" " in plain)
