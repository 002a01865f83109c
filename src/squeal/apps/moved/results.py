"""The results of a search for moved pages.

They are tuples that programs may unpack, so their length is fixed. As in `os.stat_result`, further fields are
attributes only.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, Self


class _MoveTuple(NamedTuple):
    old_url: str
    url: str
    confidence: float
    reason: str
    method: str  # the technique that came upon the page


class Move(_MoveTuple):
    """Where a page is now. The fragment is not part of the tuple, so `==`, `_asdict` and `_make` leave it out."""

    fragment: str | None = None  # of the section of `url` that the page became, without the #

    def __new__(
        cls, old_url: str, url: str, confidence: float, reason: str, method: str, fragment: str | None = None
    ) -> Self:
        move = super().__new__(cls, old_url, url, confidence, reason, method)
        move.fragment = fragment
        return move

    @property
    def address(self) -> str:
        """The URL with the fragment, if there is one."""
        return f"{self.url}#{self.fragment}" if self.fragment else self.url

    def _replace(self, **changes: Any) -> Self:
        return type(self)(**self._asdict() | vars(self) | changes)


class _FindingTuple(NamedTuple):
    old_url: str
    moves: list[Move]
    why_none: str | None = None
    snapshot_url: str | None = None  # the last good archived copy, when there is no move


class MoveFinding(_FindingTuple):
    """What was found for one URL: an answer, or else the reason why there is none and the best guesses."""

    guesses: Sequence[Move] = ()  # live pages that are not sure enough to be the answer, the likeliest first

    def __new__(
        cls,
        old_url: str,
        moves: list[Move],
        why_none: str | None = None,
        snapshot_url: str | None = None,
        guesses: Sequence[Move] = (),
    ) -> Self:
        finding = super().__new__(cls, old_url, moves, why_none, snapshot_url)
        finding.guesses = list(guesses)
        return finding

    @property
    def notices(self) -> list[str]:
        why = [f"no new address for {self.old_url}: {self.why_none}"] if self.why_none else []
        why += [
            f"a guess for {one.old_url}, at {one.confidence:.0%}: {one.address} ({one.reason})" for one in self.guesses
        ]
        return why + ([f"the last archived copy is {self.snapshot_url}"] if self.snapshot_url else [])

    def _replace(self, **changes: Any) -> Self:
        return type(self)(**self._asdict() | vars(self) | changes)
