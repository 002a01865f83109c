"""The front matter of exported Markdown, and the stamp in it by which a later export knows its own files."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping
from hashlib import sha256
from typing import IO, NamedTuple

from squeal.formats.escaping import legal_in_xml, printable

OPENING = b'---\ngenerator: "Squeal"\n'

_CHECKSUM_LENGTH = 16
# The digests of the selection, of the file's path, and of its contents without this line.
_STAMP = re.compile(rb'^stamp: "([0-9a-f]+)-([0-9a-f]+)-([0-9a-f]+)"\n', re.MULTILINE)
_URL = re.compile(rb'^url: ("(?:[^"\\\x00-\x1f]|\\["\\])*")$', re.MULTILINE)


class Stamp(NamedTuple):
    url: str
    selection: str  # a digest of the site or query that was exported
    is_intact: bool  # nobody has edited the file


def front_matter(fields: Mapping[str, str | None]) -> bytes:
    """Return the fields as YAML. A JSON string is YAML too, and no reader takes it for a number, a date or a tag."""
    values = (legal_in_xml(printable(json.dumps(value, ensure_ascii=False))) for value in fields.values())
    return OPENING + "".join(map("{}: {}\n".format, fields, values)).encode() + b"---\n"


def stamped_file(path: str, selection: str, fields: Mapping[str, str | None], markdown: str) -> bytes:
    """Return the contents of a page's file, whose `path` is relative to the export's folder."""
    body = f"\n{markdown}\n".encode()
    stamp = f"{selection}-{_path_digest(path)}-{_checksum([front_matter(fields), body])}"
    return front_matter({**fields, "stamp": stamp}) + body


def read_stamp(path: str, contents: bytes) -> Stamp | None:
    """Return the stamp of a page's file, or None unless an export wrote it at this path. A copy is the user's own."""
    contents = contents.replace(b"\r\n", b"\n")
    stamp, url = _STAMP.search(contents), _URL.search(contents)
    if not (contents.startswith(OPENING) and stamp and url) or stamp[2].decode() != _path_digest(path):
        return None
    is_intact = _checksum([contents[: stamp.start()], contents[stamp.end() :]]) == stamp[3].decode()
    return Stamp(json.loads(url[1].decode(errors="replace")), stamp[1].decode(), is_intact)


def write_single_file(file: IO[bytes], markdown: Iterable[str]) -> None:
    """Write the file that holds all the pages. Its stamp is the checksum of the Markdown, so it is filled in last."""

    def written(piece: str) -> bytes:
        file.write(encoded := piece.encode())
        return encoded

    file.write(front_matter({"stamp": "0" * _CHECKSUM_LENGTH}))
    checksum = _checksum(map(written, markdown))
    file.seek(0)
    file.write(front_matter({"stamp": checksum}))


def is_intact_single_file(file: IO[bytes]) -> bool:
    """Tell whether a file is just as `write_single_file` left it."""
    lines = range(front_matter({"stamp": ""}).count(b"\n"))
    opening = b"".join(file.readline() for _ in lines).replace(b"\r\n", b"\n")
    return opening.startswith(OPENING) and opening == front_matter({"stamp": _checksum(file)})


def _path_digest(path: str) -> str:
    # macOS may list a name in another normal form than it was given.
    return sha256(unicodedata.normalize("NFC", path).encode(errors="surrogateescape")).hexdigest()[:8]


def _checksum(pieces: Iterable[bytes]) -> str:
    digest = sha256()
    for piece in pieces:
        digest.update(piece.replace(b"\r\n", b"\n"))  # git may change the ends of lines
    return digest.hexdigest()[:_CHECKSUM_LENGTH]
