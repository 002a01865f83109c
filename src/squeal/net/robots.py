"""The rules of a robots.txt (RFC 9309) for one crawler. Protego matches paths; groups are chosen here."""

from __future__ import annotations

import re

from protego import Protego

MAX_BYTES = 512 * 1024

_AGENT_LINE = re.compile(r"user[- ]?agent(?:\s*:|\s|$)\s*(.*)", re.IGNORECASE)
_TOKEN = re.compile(r"\*(?!\S)|[\w.-]+")
_FIELD_LINE = re.compile(r"([\w-]+)\s*:")
_KNOWN_FIELD = re.compile(r"allow|di\w+w|crawl-delay|request-rate|visit-time|site-?maps?", re.IGNORECASE)
_US = "us"


def decode(body: bytes) -> str:
    """Return the text of a robots.txt of which at most `MAX_BYTES` were read."""
    if len(body) >= MAX_BYTES:  # half a rule would match more than the whole
        body = body[: max(body.rfind(b"\n"), body.rfind(b"\r"), 0)]
    return body.decode(errors="replace").lstrip("\ufeff\ufffd")  # a byte-order mark, or the remains of one


class Rules:
    def __init__(self, text: str, user_agent: str) -> None:
        token = _product_token(user_agent)
        lines = (line.partition("#")[0].strip() for line in re.split(r"[\r\n]", text))
        self._parsed = Protego.parse("\n".join(_for_protego(line, token) for line in lines))
        self.crawl_delay = self._parsed.crawl_delay(_US) or 0.0
        self.sitemaps = list(self._parsed.sitemaps)

    def allows(self, url: str) -> bool:
        return self._parsed.can_fetch(url, _US)


def _product_token(agent: str) -> str:
    match = _TOKEN.search(agent)
    return match[0].lower() if match else ""


def _for_protego(line: str, token: str) -> str:
    """Rewrite a line for Protego, which would apply a group for "squ" to us, and end a group at an unknown field."""
    if agent := _AGENT_LINE.match(line):
        named = _product_token(agent[1])
        return "user-agent: " + ("*" if named == "*" else _US if named and named == token else "")
    field = _FIELD_LINE.match(line)
    return "" if field and not _KNOWN_FIELD.fullmatch(field[1]) else line
