"""The front matter of exported Markdown, and the stamp in it by which a later export knows its own files."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from hashlib import sha256
from typing import NamedTuple

from squeal.formats.escaping import legal_in_xml, printable

OPENING = b'---\ngenerator: "Squeal"\n'

_STAMP = re.compile(rb'^stamp: "([0-9a-f]+)-([0-9a-f]+)"\n', re.MULTILINE)
_URL = re.compile(rb'^url: ("(?:[^"\\\x00-\x1f]|\\["\\])*")$', re.MULTILINE)


class Stamp(NamedTuple):
    url: str
    selection: str  # a digest of the site or query that was exported
    is_intact: bool  # nobody has edited, moved or copied the file


def front_matter(fields: Mapping[str, str | None]) -> bytes:
    """Return the fields as YAML. A JSON string is YAML too, and no reader takes it for a number, a date or a tag."""
    values = (legal_in_xml(printable(json.dumps(value, ensure_ascii=False))) for value in fields.values())
    return OPENING + "".join(map("{}: {}\n".format, fields, values)).encode() + b"---\n"


def stamped_file(path: str, selection: str, fields: Mapping[str, str | None], markdown: str) -> bytes:
    """Return the contents of a page's file, whose `path` is relative to the export's folder."""
    body = f"\n{markdown}\n".encode()
    checksum = _checksum(path, front_matter(fields) + body)
    return front_matter({**fields, "stamp": f"{selection}-{checksum}"}) + body


def read_stamp(path: str, contents: bytes) -> Stamp | None:
    """Return the stamp of a page's file, or None if an export did not write it."""
    contents = contents.replace(b"\r\n", b"\n")
    stamp, url = _STAMP.search(contents), _URL.search(contents)
    if not (contents.startswith(OPENING) and stamp and url):
        return None
    is_intact = _checksum(path, contents[: stamp.start()] + contents[stamp.end() :]) == stamp[2].decode()
    return Stamp(json.loads(url[1].decode(errors="replace")), stamp[1].decode(), is_intact)


def _checksum(path: str, contents: bytes) -> str:
    lines = contents.replace(b"\r\n", b"\n")  # git may change the ends of lines
    return sha256(path.encode(errors="surrogateescape") + b"\n" + lines).hexdigest()[:16]
