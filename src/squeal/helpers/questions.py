"""The three kinds of question: how each is put to a helper, and what is kept of the results."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import AsyncIterator, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

from squeal import urls
from squeal.helpers import privacy, words
from squeal.helpers.helper import Ability, Backlink, Helper, Hit, Session, Snapshot, Unanswerable

Result = TypeVar("Result", bound=tuple[Any, ...])

MAX_QUERY = 2000  # characters; servers refuse much longer URLs


@dataclass(frozen=True)
class Question(ABC, Generic[Result]):
    ability: ClassVar[Ability]
    text: str  # the words, the URL, or a JSON list of URLs; answers are stored under it
    wanted: int

    def __str__(self) -> str:
        return self.text

    def count(self, rows: Sequence[Sequence[Any]]) -> int:
        """Return how far these results go towards `wanted`."""
        return len(rows)

    @abstractmethod
    def is_confidential(self) -> bool: ...

    @abstractmethod
    def ask(self, helper: Helper, session: Session) -> AsyncIterator[Result]:
        """Yield the helper's results: checked, normalised, and no more than are needed."""

    @abstractmethod
    def select(self, rows: Sequence[Sequence[Any]]) -> list[Result]:
        """Return the answer, given new or stored results, which may be more than are wanted."""


class Search(Question[Hit]):
    ability = "search"

    def is_confidential(self) -> bool:
        return privacy.mentions_confidential(self.text[:MAX_QUERY])  # a longer one is never sent

    async def ask(self, helper: Helper, session: Session) -> AsyncIterator[Hit]:
        if len(self.text) > MAX_QUERY:
            raise Unanswerable(f"a search is longer than {MAX_QUERY:,} characters")
        if not words.terms(self.text):
            raise Unanswerable("a search has no words in it")
        seen = set()
        async for hit in helper.search(session, self.text):
            if (url := urls.normalize_http(hit.url)) and url not in seen:
                seen.add(url)
                yield Hit(url, _one_line(hit.title), _one_line(hit.snippet), _one_line(hit.contributor))
                if len(seen) == self.wanted:
                    return

    def select(self, rows: Sequence[Sequence[Any]]) -> list[Hit]:
        return [Hit(*row) for row in rows[: self.wanted]]


class LinksTo(Question[Backlink]):
    """Asks for the pages that link to all the targets. `wanted` counts pages, and each has a result for each target."""

    ability = "backlinks"

    @classmethod
    def all_of(cls, targets: tuple[str, ...], wanted: int) -> LinksTo:
        return cls(json.dumps(targets), wanted)

    @cached_property
    def targets(self) -> tuple[str, ...]:
        return tuple(json.loads(self.text))

    def __str__(self) -> str:
        return f"links to {' and '.join(self.targets)}"

    def count(self, rows: Sequence[Sequence[Any]]) -> int:
        return len(rows) // len(self.targets)

    def is_confidential(self) -> bool:
        return any(map(privacy.is_confidential, self.targets))

    async def ask(self, helper: Helper, session: Session) -> AsyncIterator[Backlink]:
        pages: dict[str, dict[str, Backlink]] = {}
        needed, complete = set(self.targets), 0
        async for link in helper.backlinks(session, self.targets):
            source = urls.normalize_http(link.source_url)
            if not source or (found := pages.setdefault(source, {})).keys() == needed:
                continue
            for target in self.targets:
                if link.dest_url is None or _leads_to(link.dest_url, target):
                    texts = map(_one_line, (link.anchor, link.contributor, link.excerpt))
                    found.setdefault(target, Backlink(source, link.dest_url and target, *texts))
            if found.keys() == needed:
                for target in self.targets:
                    yield found[target]
                if (complete := complete + 1) == self.wanted:
                    return

    def select(self, rows: Sequence[Sequence[Any]]) -> list[Backlink]:
        return [Backlink(*row) for row in rows[: self.wanted * len(self.targets)]]

    def intersect(self, each: Sequence[Sequence[Backlink]]) -> list[Backlink]:
        """Return the answer, given the backlinks of each target alone."""
        by_source = [{link.source_url: link for link in links} for links in each]
        shared = [source for source in by_source[0] if all(source in links for links in by_source)]
        return self.select([links[source] for source in shared for links in by_source])


class History(Question[Snapshot]):
    ability = "snapshots"

    def is_confidential(self) -> bool:
        return privacy.is_confidential(self.text)

    async def ask(self, helper: Helper, session: Session) -> AsyncIterator[Snapshot]:
        async for captured_at, status, snapshot_url in helper.snapshots(session, self.text):
            if url := urls.normalize_http(snapshot_url):
                moment = datetime.strptime(captured_at, "%Y-%m-%d %H:%M:%S")
                yield Snapshot(str(moment), None if status is None else int(status), url)

    def select(self, rows: Sequence[Sequence[Any]]) -> list[Snapshot]:
        by_time = {datetime.fromisoformat(row[0]): Snapshot(*row) for row in rows}
        return [by_time[moment] for moment in evenly_spaced(by_time, self.wanted)]


def evenly_spaced(moments: Iterable[datetime], count: int) -> list[datetime]:
    """Return up to `count` moments, in order: the last, and those nearest to even steps from the first."""
    left = sorted(moments)
    if len(left) <= count:
        return left
    first, chosen = left[0], [left.pop()]
    for step in range(count - 1):
        ideal = first + (chosen[0] - first) * (step / (count - 1))
        after = bisect_left(left, ideal)
        _, nearest = min((abs(left[i] - ideal), i) for i in (after - 1, after) if 0 <= i < len(left))
        chosen.append(left.pop(nearest))
    return sorted(chosen)


def _leads_to(reported: str, target: str) -> bool:
    url = urls.normalize_http(reported)
    return url is not None and urls.as_cited(url) == urls.as_cited(target)


def _one_line(text: str | None) -> str | None:
    if text is None:
        return None
    # JSON can hold NUL and half a surrogate pair, which SQLite cannot.
    return " ".join(text.replace("\0", " ").encode(errors="replace").decode().split()) or None
