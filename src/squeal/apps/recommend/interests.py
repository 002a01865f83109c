"""Divide someone's bookmarks into interests: top-level folders, and tags for what is in no folder."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from squeal.apps.bookmarks.folders import chosen_pages, placeholder_in, subject_of
from squeal.store.bookmarks import Bookmark
from squeal.store.recommendations import Recommendation

UNFILED = "Unfiled"

_POSITIVE = ("add", "read")
_NEGATIVE = ("delete", "ignore")
# No tuning of these is on record.
_TAGS = 20  # the commonest, which become interests
_USES_OF_A_TAG = 2  # at least


class Interest(NamedTuple):
    name: str
    template: Bookmark  # empty but for the folder, tags and flags that a new bookmark for it gets
    urls: list[str]  # newest first


class Examples(NamedTuple):
    """The pages that count for and against an interest when a cycle begins."""

    folder: str
    liked: list[str]  # its bookmarks, and the recommendations that were added or read
    disliked: list[str]
    history: list[Recommendation]
    private: Container[str]  # bookmarks that their owner has marked so

    @classmethod
    def of(cls, interest: Interest, history: Sequence[Recommendation], private: Container[str]) -> Examples:
        past = [one for one in history if one.folder == interest.name]
        liked = dict.fromkeys([*(one.url for one in reversed(past) if one.feedback in _POSITIVE), *interest.urls])
        disliked = [one.url for one in past if one.feedback in _NEGATIVE and one.url not in liked]
        return cls(interest.name, list(liked), disliked, past, private)

    def without_ignored(self) -> Examples:
        """Return the examples as if the pages that were passed over had not been seen."""
        ignored = {one.url for one in self.history if one.feedback == "ignore"}
        history = [replace(one, feedback=None) if one.url in ignored else one for one in self.history]
        return self._replace(disliked=[url for url in self.disliked if url not in ignored], history=history)

    @property
    def liked_some_of_late(self) -> bool:
        latest = max((one.cycle for one in self.history), default=0)
        return any(one.cycle == latest and one.feedback in _POSITIVE for one in self.history)

    @property
    def undecided(self) -> int:
        return sum(one.feedback is None for one in self.history)

    def cycles(self, method: str, last_cycle: int) -> list[list[tuple[float, bool | None]]]:
        """Return, for each past cycle, the score of each page and whether it was liked, or None if that is unknown."""
        cycles = defaultdict(list)
        for one in self.history:
            if one.method == method:
                cycles[one.cycle].append((one.score, one.feedback in _POSITIVE if one.feedback else None))
        return [cycles[cycle] for cycle in range(1, last_cycle + 1)]


def interests(bookmarks: Iterable[Bookmark]) -> list[Interest]:
    """Return the interests in the order of the file. Folders of one name in two containers are one interest."""
    pages = chosen_pages(bookmarks)
    tags = _main_tags([one for one in pages if not subject_of(one)])
    templates: dict[str, Bookmark] = {}
    members = defaultdict(list)
    for one in pages:
        subject = subject_of(one)
        top = placeholder_in(one, len(one.folder) - len(subject[1:]))
        own_tags = [] if subject else [tag for tag in one.tags if tag in tags]
        for name in subject[:1] or own_tags or [UNFILED]:
            templates.setdefault(name, top._replace(tags=(name,) if own_tags else ()))
            members[name].append(one)
    return [Interest(name, template, _newest_first(members[name])) for name, template in templates.items()]


def _main_tags(pages: Sequence[Bookmark]) -> set[str]:
    uses = Counter(tag for one in pages for tag in dict.fromkeys(one.tags))
    return {tag for tag, count in uses.most_common(_TAGS) if count >= _USES_OF_A_TAG}


def _newest_first(pages: Sequence[Bookmark]) -> list[str]:
    return list(dict.fromkeys(one.url for one in sorted(pages, key=lambda one: -(one.added_at or 0))))
