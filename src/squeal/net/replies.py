"""What one HTTP exchange gives. Nothing here is slow to import."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Literal, Protocol

BAD_GATEWAY = 502  # how a proxy says that a port is closed

Verdict = Literal["ok", "gone", "blocked", "disallowed", "too_big", "error", "refused", "skipped"]


# The reasons that mean that nothing came back from a host. They are matched as text because that is what is stored.
_NO_ANSWER = re.compile(
    r"(?:robots\.txt: )?(?:connection refused|cannot connect"
    r"|name look-up failed|no answer to the name look-up|host not found, and no other)"
)


def is_no_answer(error: str | None) -> bool:
    """Tell whether a page's `error` means that its host gave no sign of life. A bad certificate is such a sign."""
    return bool(error and _NO_ANSWER.match(error))


def is_unreachable(error: str | None) -> bool:
    """Tell whether a page's `error` means that neither its host nor the proxy on the way could be reached."""
    return is_no_answer(error) or (error or "").startswith("cannot use proxy")


class Fault(Enum):
    """The ways in which an exchange can break down."""

    PORT_CLOSED = auto()  # the host refused the connection, or a proxy says so
    DROPPED = auto()  # the only kind that is worth another try
    TIMED_OUT = auto()
    OTHER = auto()


@dataclass(slots=True)
class Reply:
    """The outcome of asking for `url`. A 2xx, a 304 and a redirect are all `ok`."""

    url: str
    verdict: Verdict
    status: int | None = None
    headers: dict[str, str] = field(default_factory=dict)  # as sent, in lower case, without set-cookie
    body: bytes = b""  # decompressed; of a failure, at most the start
    error: str | None = None
    location: str | None = None  # where a redirect leads, normalised
    requested: bool = True
    fault: Fault | None = None

    @classmethod
    def unrequested(cls, url: str, verdict: Verdict, error: str) -> Reply:
        return cls(url, verdict, error=error, requested=False)


class RobotsCache(Protocol):
    """A cache that keeps the text of each origin's robots.txt for up to a day. "" stands for no rules."""

    def get(self, origin: str) -> str | None: ...

    def put(self, origin: str, text: str) -> None: ...
