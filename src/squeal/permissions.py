"""What a connection can be denied, for a caller that a hostile page may be steering. docs/agents.md has the rules."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from enum import Enum

from squeal.errors import ProgrammingError


class Permission(Enum):
    WRITES = "writes"  # change the user's tables, or a setting
    FILES = "files"  # read or write any file but the store
    PRIVATE = "private"  # reach a private address, written or not
    LOGINS = "logins"  # send the user's credentials, or read what they fetched

    @property
    def flag(self) -> str:
        return f"--allow-{self.value}"

    @property
    def remedy(self) -> str:
        return f"the user can grant this by starting squeal mcp with {self.flag}"

    def refusal(self, why: str) -> ProgrammingError:
        return ProgrammingError(f"refused: {why}; {self.remedy}")


def require(needed: Iterable[Permission], denied: Collection[Permission], why: str) -> None:
    """Raise if any permission that is needed is denied, and name the flag of each."""
    if missing := [permission for permission in needed if permission in denied]:
        first, *others = missing
        raise ProgrammingError(" and ".join([first.refusal(why).message, *(other.flag for other in others)]))
