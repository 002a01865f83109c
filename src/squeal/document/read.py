"""TRANSITIONAL: use the parts of a Document."""

from __future__ import annotations

from squeal.document import read_response
from squeal.document.base import Facts


def read_document(body: bytes, url: str, content_type: str | None) -> Facts:  # TRANSITIONAL
    return read_response(url, body, content_type).facts
