"""Take the passwords out of the URLs in a program, before its text is stored."""

from __future__ import annotations

from squeal import urls
from squeal.planner.tokens import Token, scan
from squeal.store import schema


def without_passwords(sql: str) -> str:
    return "".join(map(_public_text, scan(sql)))


def value_without_passwords(text: str) -> str:
    """Drop the password from a URL, which may lack its scheme, or from each URL in a JSON text."""
    if "@" in text and (url := urls.normalize(text)) and url != urls.normalize(text, keep_password=True):
        return url
    return schema.without_passwords(text, "")


def _public_text(token: Token) -> str:
    if token.kind not in ("string", "quoted"):
        return token.text
    return token.text[0] + value_without_passwords(token.text[1:-1]) + token.text[-1]
