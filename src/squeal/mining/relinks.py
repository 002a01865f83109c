"""Where the pages that linked to a missing page link now. Whoever moves a page usually mends the links to it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

_LONGEST_CHANGE = 20  # links; in a longer run of changes, the place of a link says nothing


class Link(NamedTuple):
    url: str
    anchor: str
    fragment: str | None = None
    in_content: bool = True  # and not in a menu, header or footer


class Referrer:
    """The links of one page, before and after a change of the site. `moved` gives the new addresses that are known."""

    def __init__(self, url: str, before: Sequence[Link], after: Sequence[Link], moved: Mapping[str, str]) -> None:
        self.url, self._before, self._after, self._moved = url, before, after, moved

    @cached_property
    def old_links(self) -> dict[str, list[Link]]:
        """The links that it had, by their text."""
        return _by_anchor(self._before)

    @cached_property
    def lost_links(self) -> dict[str, list[Link]]:
        """The links to pages that it no longer links to, by their destination."""
        kept, lost = {link.url for link in self._after}, defaultdict(list)
        for link in self._before:
            if link.url not in kept:
                lost[link.url].append(link)
        return dict(lost)

    @cached_property
    def cited(self) -> set[str]:
        """The pages that its content linked to."""
        return {link.url for link in self._before if link.in_content}

    @cached_property
    def _gained_links(self) -> dict[str, list[Link]]:
        had = {(link.url, link.anchor) for link in self._before}
        return _by_anchor(link for link in self._after if (link.url, link.anchor) not in had)

    def with_same_text(self, lost: Link) -> list[Link]:
        """Return the links that it has gained with the text of one that it has lost."""
        return self._gained_links.get(lost.anchor.casefold(), [])

    def changed_links(self) -> Iterator[tuple[Link, str]]:
        """Yield each lost link whose text now leads to just one page, with that page."""
        for links in self.lost_links.values():
            for link in links:
                if len(destinations := {new.url for new in self.with_same_text(link)}) == 1:
                    yield link, destinations.pop()

    @cached_property
    def replacements(self) -> dict[str, dict[str, float]]:
        """For each link that left the content, those that stand in its place, each with its chance to be the one.

        The two lists of links are aligned as the lines of a diff are. A known move counts as no change.
        """
        before = [link.url for link in self._before if link.in_content]
        after = [link.url for link in self._after if link.in_content]
        still_linked = set(after)
        renamed = [url if url in still_linked else self._moved.get(url, url) for url in before]
        found: defaultdict[str, dict[str, float]] = defaultdict(dict)
        for change, start, end, new_start, new_end in SequenceMatcher(None, renamed, after, False).get_opcodes():
            olds, news = before[start:end], after[new_start:new_end]
            if change == "equal":
                for old, new in zip(olds, news, strict=True):
                    found[old][new] = 1
            elif change == "replace" and (size := max(len(olds), len(news))) <= _LONGEST_CHANGE:
                for old in olds:
                    found[old] = dict.fromkeys(news, 1 / size) | found[old]
        return found


class Votes(NamedTuple):
    """The referrers' votes on where a page went, each as a share from 0 to 1. A few votes count for less than many."""

    by_anchor: dict[str, float]  # a link with the same text leads there now
    by_place: dict[str, float]  # a link in the same place does
    examples: dict[str, tuple[str, str]]  # a referrer, and the text of its old link
    fragments: dict[str, str | None]  # what links to the whole of the old page mostly lead to on the new one


def count_votes(url: str, referrers: Sequence[Referrer]) -> Votes:
    """Count where the links to `url` lead now."""
    by_anchor: defaultdict[str, float] = defaultdict(float)
    by_place: defaultdict[str, float] = defaultdict(float)
    examples: dict[str, tuple[str, str]] = {}
    fragments: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
    for referrer in referrers:
        links = [link for link in referrer.lost_links.get(url, ()) if _names_one_page(link, referrers)]
        if not links:
            continue
        pairs = [(old, new) for old in links for new in referrer.with_same_text(old)]
        destinations = {new.url: old for old, new in pairs}
        for destination, old in destinations.items():
            by_anchor[destination] += 1 / len(destinations)
            examples.setdefault(destination, (referrer.url, old.anchor))
        for old, new in pairs:
            if not old.fragment:
                fragments[new.url][new.fragment or None] += 1
        for destination, chance in referrer.replacements.get(url, {}).items():
            by_place[destination] += chance
    usual = {destination: counts.most_common(1)[0][0] for destination, counts in fragments.items()}
    return Votes(_shares(by_anchor), _shares(by_place), examples, usual)


def _by_anchor(links: Iterable[Link]) -> dict[str, list[Link]]:
    found = defaultdict(list)
    for link in links:
        if link.anchor:
            found[link.anchor.casefold()].append(link)
    return found


def _names_one_page(link: Link, referrers: Sequence[Referrer]) -> bool:
    """Tell whether a link's text always led to the same page, which "next" and "read more" do not."""
    anchor = link.anchor.casefold()
    return all(other.url == link.url for referrer in referrers for other in referrer.old_links.get(anchor, ()))


def _shares(votes: Mapping[str, float]) -> dict[str, float]:
    total = sum(votes.values()) + 1
    return {url: count / total for url, count in votes.items()}
