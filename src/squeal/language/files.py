"""Read a program as editors save it."""

from __future__ import annotations

from pathlib import Path

from squeal.document.files import Unreadable, decode
from squeal.errors import DataError
from squeal.formats.files import open_binary
from squeal.language.syntax import Source


def read_program(path: Path) -> Source:
    try:
        with open_binary(path) as file:
            data = file.read()
    except OSError as error:
        raise DataError(f"cannot read {path}: {error.strerror}") from None
    return Source(decode_program(data, str(path)), str(path))


def decode_program(data: bytes, name: str) -> str:
    try:
        return decode(data)
    except Unreadable:
        raise DataError(f"{name} is not a text file") from None
