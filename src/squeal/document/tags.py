"""TRANSITIONAL: use the parts of a Document."""

from __future__ import annotations

from squeal.document import read_stored


def attributes(body: bytes, encoding: str) -> list[tuple[int, str, str]]:  # TRANSITIONAL
    return read_stored("", body, None, encoding, True).attributes()
