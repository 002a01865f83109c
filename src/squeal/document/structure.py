"""TRANSITIONAL: use the parts of a Document."""

from __future__ import annotations

from squeal.document import read_stored


def headers(body: bytes, encoding: str) -> list[tuple[str, int | None, int, str]]:  # TRANSITIONAL
    return read_stored("", body, None, encoding, True).headings()
