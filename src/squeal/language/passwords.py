"""Take the passwords out of the URLs in a program, before its text is stored."""

from __future__ import annotations

import re

from squeal import urls
from squeal.planner.tokens import Token, scan
from squeal.store import schema

_URL = re.compile(r"""https?://[^\s'"]+""", re.IGNORECASE)


def without_passwords(sql: str) -> str:
    return "".join(map(_public_text, scan(sql)))


def value_without_passwords(text: str) -> str:
    """Drop the password from a URL, which may lack its scheme, or from each URL in a JSON text."""
    public = schema.without_passwords(text, "")  # which keeps the spelling, and any fragment
    if "@" in text and (url := urls.normalize(text)) and url != urls.normalize(public, keep_password=True):
        return url
    return public


def _public_text(token: Token) -> str:
    if token.kind == "comment":
        return _URL.sub(lambda found: value_without_passwords(found[0]), token.text)
    if token.kind not in ("string", "quoted"):
        return token.text
    return token.text[0] + value_without_passwords(token.text[1:-1]) + token.text[-1]
