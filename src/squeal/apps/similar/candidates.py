"""The candidates that every method gives, and the reasons that are shown for them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from squeal.mining.citations import Vote, Votes
from squeal.wording import some_of

_PARENTS_NAMED = 3
_WORDS_NAMED = 5
TERMS_TO_NAME_FROM = 50  # more than are named, since numbers are passed over


@dataclass
class Candidate:
    url: str
    score: float
    votes: Sequence[Vote] = ()
    remark: str | Callable[[], str] = ""  # the evidence that is not a vote; a function if that is costly to word

    @property
    def reason(self) -> str:
        strongest = {vote.parent_url: vote for vote in sorted(self.votes, key=lambda vote: vote.weight)}
        votes = sorted(strongest.values(), key=lambda vote: (-vote.weight, vote.parent_url))
        named = [vote.parent_url + (f' under "{vote.link.heading}"' if vote.link.heading else "") for vote in votes]
        cited = some_of(named, _PARENTS_NAMED)
        remark = self.remark() if callable(self.remark) else self.remark
        return "; ".join(filter(None, [cited and f"cited beside it by {cited}", remark]))


def shared_words(words: Iterable[str]) -> str:
    """Name the first few words. Numbers count towards a score, but would tell the reader nothing."""
    named = [word for word in words if any(map(str.isalpha, word))][:_WORDS_NAMED]
    return f"shares the words {', '.join(named)}" if named else "shares only numbers"


def commonest_url(votes: Sequence[Vote]) -> str:
    return Counter(vote.link.url for vote in votes).most_common(1)[0][0]


def by_votes(votes: Votes) -> list[Candidate]:
    """Give each page a point for each vote."""
    return [Candidate(commonest_url(cast), len(cast), cast) for cast in votes.values()]
