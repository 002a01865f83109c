"""What one HTTP exchange gives. Nothing here is slow to import."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, Protocol

Verdict = Literal["ok", "gone", "blocked", "disallowed", "too_big", "error", "refused", "skipped"]


@dataclass(slots=True)
class Reply:
    """The outcome of asking for `url`. A 2xx, a 304 and a redirect are all `ok`."""

    url: str
    verdict: Verdict
    status: int | None = None
    headers: dict[str, str] = field(default_factory=dict)  # as sent, in lower case, without set-cookie
    body: bytes = b""  # decompressed; of failures, only the start of a 403 or 503
    error: str | None = None
    location: str | None = None  # where a redirect leads, normalised
    requested: bool = True

    @classmethod
    def unrequested(cls, url: str, verdict: Verdict, error: str) -> Reply:
        return cls(url, verdict, error=error, requested=False)


class RobotsCache(Protocol):
    """A cache that keeps the text of each origin's robots.txt for up to a day. "" stands for no rules."""

    def get(self, origin: str) -> str | None: ...

    def put(self, origin: str, text: str) -> None: ...
