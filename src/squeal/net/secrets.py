"""Tell which parts of a header, a cookie or a stored value are secrets. The limits are set by judgement."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote

_SHORTEST_TOKEN = 8
_LONGEST_WORD = 20

_SECRET_NAME = re.compile(
    r"auth(?!ors?(?![a-z]))|token|key|secret|sess|sid|jwt|pass|login|remember|cookie|credential", re.IGNORECASE
)
_PART = re.compile(r"""[^\s"',;=&]+""")
_ORDINARY = re.compile(
    r"[a-z][a-z0-9+.-]*://.*"  # a URL
    r"|[\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}"  # an e-mail address
    r"|(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})(?:[T ][\d:.+Z -]+)?"  # a date in figures
    r"|[a-z]{3},? (?:\d\d?[ -][a-z]{3}|[a-z]{3} \d\d?)[ -]\d{4}.*"  # a date as HTTP or JavaScript writes it
    r"|[\d:]+\.\d+|\d\d:\d\d:\d\d",  # a decimal number, or a time
    re.IGNORECASE,
)
# Base64 can start with a slash, as a path does.
_BASE64 = re.compile(r"(?=.*\d)(?=.*[A-Z])(?=.*[^/]{16})[A-Za-z0-9+/]+=*")


def is_secret_name(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def is_distinctive(text: str) -> bool:
    """Tell whether a text is unlike an ordinary word or number, so that a page which has it is repeating it."""
    is_plain = text.replace(" ", "").isalpha() or text.isdigit()
    return len(text) > _LONGEST_WORD or (len(text) >= _SHORTEST_TOKEN and not is_plain)


def secrets_in(value: object, is_secret: bool) -> Iterator[str]:
    """Yield the secrets in a value. `is_secret` is what its name suggests; within JSON, each key decides anew."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(unquote(value)) if unquote(value[:3]).startswith(("{", "[", '"')) else value
    if isinstance(value, dict):
        for key, item in value.items():
            yield from secrets_in(item, is_secret if key == "value" else is_secret_name(key))
    elif isinstance(value, list):
        for item in value:
            yield from secrets_in(item, is_secret)
    elif isinstance(value, str) and is_secret and _is_token(value):
        yield from filter(_is_token, (value, unquote(value), *_PART.findall(value)))


def _is_token(text: str) -> bool:
    plain = unquote(text)
    is_path = plain.startswith("/") and not _BASE64.fullmatch(plain)
    return is_distinctive(plain) and not is_path and not _ORDINARY.fullmatch(plain)
