"""Read a program as editors save it."""

from __future__ import annotations

import sys
from pathlib import Path

from squeal.errors import DataError
from squeal.language.syntax import Source


def read_program(path: Path) -> Source:
    try:
        data = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
    except OSError as error:
        raise DataError(f"cannot read {path}: {error.strerror}") from None
    return Source(decode_program(data, str(path)), str(path))


def decode_program(data: bytes, name: str) -> str:
    for encoding in ["utf-16"] if data.startswith((b"\xff\xfe", b"\xfe\xff")) else ["utf-8-sig", "cp1252"]:
        try:
            return data.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
        except UnicodeDecodeError:
            continue
    raise DataError(f"{name} is not a text file")
