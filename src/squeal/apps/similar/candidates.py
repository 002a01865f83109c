"""What every method gives, and how it is put into words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from squeal.mining.citations import Vote, Votes

_PARENTS_NAMED = 3


@dataclass
class Candidate:
    url: str
    score: float
    votes: Sequence[Vote] = ()
    remark: str = ""  # the evidence that is not a vote

    @property
    def reason(self) -> str:
        strongest = {vote.parent_url: vote for vote in sorted(self.votes, key=lambda vote: vote.weight)}
        votes = sorted(strongest.values(), key=lambda vote: (-vote.weight, vote.parent_url))
        named = [vote.parent_url + (f' under "{vote.link.heading}"' if vote.link.heading else "") for vote in votes]
        cited = ", ".join(named[:_PARENTS_NAMED])
        if len(named) > _PARENTS_NAMED:
            cited += f" and {len(named) - _PARENTS_NAMED:,} more"
        return "; ".join(filter(None, [cited and f"cited beside it by {cited}", self.remark]))


def usual_url(votes: Sequence[Vote]) -> str:
    return Counter(vote.link.url for vote in votes).most_common(1)[0][0]


def counted(votes: Votes) -> list[Candidate]:
    """A point for each vote."""
    return [Candidate(usual_url(cast), len(cast), cast) for cast in votes.values()]
