"""The search for one site's dead pages: what has been seen, what to fetch next, and what can be concluded."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from squeal import urls
from squeal.apps.moved import METHODS, Move, memory
from squeal.apps.moved.memory import History, Version
from squeal.mining.likeness import Profile
from squeal.mining.rewrites import Guess, Rewrites, shared_start
from squeal.mining.soft_404 import is_home_page, is_login_page, is_probe
from squeal.mining.successors import Lost, Successor, promising, successors
from squeal.relations.relation import Context

_SURE = 0.8  # the search for a page ends at this confidence
_GUESSES = 3  # rewrites tried for a page
_LEADS = 10  # links considered for a page in each round
_DAY = 86_400_000_000


@dataclass
class Case:
    url: str
    title: str  # its own, or else the hint, or else what links called it
    hint: str
    version: Version | None  # the last good copy
    referrers: Collection[str]
    tried: set[str] = field(default_factory=set)


def may_be_offered(url: str) -> bool:
    return not (is_home_page(url) or is_login_page(url) or is_probe(url))


class Hunt:
    def __init__(self, context: Context, cases: Sequence[Case], stored: Collection[str], method: str | None) -> None:
        self.cases = {case.url: case for case in cases}
        self.moves: dict[str, Move] = {}
        self._context = context
        self._method = method
        self._methods = [method] if method else METHODS
        self._referrers = {url for case in cases for url in case.referrers}
        self._histories = memory.histories(context, {*stored, *self._referrers})
        self._site = urls.site(cases[0].url)
        self._changes = sorted(time for history in self._histories.values() for time in history.changes)
        self._first_era_end = min(self._era_end(case.version) for case in cases)
        self._reads_text = method != "title" and any(case.version for case in cases)
        self._profiles: dict[int, Profile] = {}
        self._read: set[str] = set()
        self._leads: dict[str, Profile] = {}
        self._sources: dict[str, tuple[str, str]] = {}  # URL -> the method that came upon it, and how
        self._repointed: defaultdict[str, dict[str, str]] = defaultdict(dict)  # old URL -> new URL -> how
        self._guesses: dict[str, list[Guess]] = {}
        if self.uses("referrers") or self.uses("rewrite"):
            self._read_links(sorted(self._referrers))

    def uses(self, method: str) -> bool:
        return method in self._methods

    @property
    def open_cases(self) -> list[Case]:
        return [case for url, case in self.cases.items() if url not in self.moves or self.moves[url].confidence < _SURE]

    def add_lead(self, url: str, title: str, method: str, how: str) -> None:
        if self.uses(method) and url not in self._sources and may_be_offered(url):
            self._sources[url] = method, how
            self._leads[url] = Profile(url, title)

    def take_in(self, fetched: Collection[str]) -> None:
        self._histories.update(memory.histories(self._context, fetched))
        landings = {self._histories[url].redirects_to or url for url in fetched if url in self._histories}
        self._histories.update(memory.histories(self._context, landings.difference(fetched)))
        self._read_links(sorted(landings))

    def conclude(self) -> None:
        self._learn_rewrites()
        self._match()
        if self.moves and self.open_cases and self._learn_rewrites():
            self._match()

    def next_urls(self, each: int) -> list[str]:
        """The most promising pages for each open case that are not known to be live or dead."""
        cases = self.open_cases
        leads = [lead for url, lead in self._leads.items() if self._is_unvisited(url) and self._is_new(url)]
        wanted = [(case.url, weight, page) for case in cases for weight, page in self._sought(case)]
        alike: defaultdict[str, list[tuple[float, str]]] = defaultdict(list)
        for (url, weight, _), found in zip(wanted, promising([w[2] for w in wanted], leads, _LEADS), strict=True):
            alike[url] += [(weight * likeness, lead) for likeness, lead in found if likeness]
        chosen = []
        for case in cases:
            ranked = dict.fromkeys(url for _, url in sorted([*alike[case.url], *self._places(case)], reverse=True))
            best = [url for url in ranked if url not in case.tried and self._is_unvisited(url)][:each]
            case.tried.update(best)
            chosen += best
        return chosen

    def _sought(self, case: Case) -> Iterator[tuple[float, Profile]]:
        """The page itself, and the pages above it, which may have moved with it and would link to it."""
        yield 1, Profile(case.url, case.title)
        if case.hint:
            yield 1, Profile(case.url, case.hint)
        for height, url in enumerate(_ancestors(case.url)[:2], 1):
            versions = self._histories[url].versions if url in self._histories else []
            yield 0.7**height, Profile(url, versions[-1].title if versions else "")

    def _places(self, case: Case) -> Iterator[tuple[float, str]]:
        """Where else to look, with a priority on the scale of likeness. Each next one of a kind is worth less."""
        for url in self._pointers(case.url):
            yield 1, url
        if self.uses("climb"):
            for height, url in enumerate(_ancestors(case.url)):
                yield 0.6 * 0.8**height, url if url in self._histories else url + "/"
        if self.uses("referrers") or self.uses("rewrite"):
            for place, url in enumerate(self._likely_survivors(case)):
                yield 0.6 * 0.9**place, url

    def _likely_survivors(self, case: Case) -> list[str]:
        """Referrers, one from each directory in turn and the farthest first: neighbours tend to move together."""
        taken: Counter[str] = Counter()
        turns = {}
        for url in sorted(case.referrers, key=lambda url: (shared_start(url.split("/"), case.url.split("/")), url)):
            turns[url] = taken[urls.directory(url)]
            taken[urls.directory(url)] += 1
        return sorted(turns, key=turns.__getitem__)

    def _pointers(self, old_url: str) -> list[str]:
        links = self._repointed.get(old_url, {}) if self.uses("referrers") else {}
        return [*links, *(guess.url for guess in self._guesses.get(old_url, ()))]

    def _is_unvisited(self, url: str) -> bool:
        history = self._histories.get(url)
        return (
            url not in self._read and url not in self.cases and not (history and history.has_left and history.is_fresh)
        )

    def _is_new(self, url: str) -> bool:
        history = self._histories.get(url)
        return not (history and history.versions) or history.versions[0].first_seen > self._first_era_end

    def _era_end(self, version: Version | None) -> float:
        """A crawl takes time, so a version's era goes on for a day, unless the site is seen to change before that."""
        if version is None:
            return -math.inf
        later = bisect_right(self._changes, version.last_seen)
        return min([version.last_seen + _DAY, *self._changes[later : later + 1]])

    def _read_links(self, pages: Iterable[str]) -> None:
        for url in pages:
            history = self._histories.get(url)
            if url in self._read or not (history and history.is_live and history.is_fresh):
                continue
            self._read.add(url)
            *earlier, current = history.versions
            links = memory.links_of(self._context, current.document_id)
            for version in earlier:
                for old, new, anchor in memory.repointed(memory.links_of(self._context, version.document_id), links):
                    self._repointed[old].setdefault(new, f'the link "{anchor}" on {url} now leads there')
            method = self._method or ("referrers" if url in self._referrers else "climb")
            for dest, anchor in links if method in ("climb", "referrers") else ():
                if dest not in self._sources and urls.site(dest) == self._site:
                    self.add_lead(dest, anchor, method, f"{url} links to it")

    def _learn_rewrites(self) -> bool:
        """Whether that changed any guess."""
        if not self.uses("rewrite"):
            return False
        rewrites = Rewrites(
            [
                *((old, new) for old, found in self._repointed.items() for new in found),
                *((url, history.redirects_to) for url, history in self._histories.items() if history.redirects_to),
                *((old, move.url) for old, move in self.moves.items() if move.confidence >= _SURE),
            ]
        )
        before, self._guesses = self._guesses, {}
        for url in self.cases:
            self._guesses[url] = [guess for guess in rewrites.guesses(url) if self._is_new(guess.url)][:_GUESSES]
        return before != self._guesses

    def _match(self) -> None:
        candidates = self._candidates()
        lost = [
            Lost(
                self._profile(url, case.version) if case.version else Profile(url, case.title),
                self._era_end(case.version),
                self._pointers(url),
            )
            for url, case in self.cases.items()
        ]
        found = successors(
            [*lost, *self._rivals(candidates)],
            [self._profile(url, history.versions[-1]) for url, history in candidates.items()],
            [history.versions[0].first_seen for history in candidates.values()],
            {self._method: 1} if self._method in ("title", "text") else None,
        )
        self.moves = {url: self._explain(url, found[url]) for url in self.cases if url in found}

    def _candidates(self) -> dict[str, History]:
        met = {*self._sources, *(url for old_url in self.cases for url in self._pointers(old_url))}
        takes_stored = self.uses("title") or self.uses("text")
        titles = {case.title for case in self.cases.values()}
        return {
            url: history
            for url, history in self._histories.items()
            if history.is_live
            and (url in met or (takes_stored and urls.site(url) == self._site))
            and (self._is_new(url) or history.versions[-1].title in titles)
            and url not in self.cases
            and may_be_offered(url)
        }

    def _rivals(self, candidates: Mapping[str, History]) -> Iterator[Lost]:
        """Other pages that a candidate could be the new address of."""
        titles = {history.versions[-1].title for history in candidates.values()}
        for url, history in self._histories.items():
            may_have_moved = not (history.is_live and history.is_fresh) and url not in candidates
            if history.versions and may_have_moved and url not in self.cases:
                version = history.versions[-1]
                if history.has_left or version.title in titles:
                    yield Lost(self._profile(url, version), self._era_end(version))

    def _profile(self, url: str, version: Version) -> Profile:
        if version.document_id not in self._profiles:
            text = memory.text_of(self._context, version.document_id) if self._reads_text else ""
            self._profiles[version.document_id] = Profile(url, version.title, text)
        return self._profiles[version.document_id]

    def _explain(self, old_url: str, successor: Successor) -> Move:
        url, confidence, likeness = successor
        clues = []
        if self.uses("referrers") and (how := self._repointed.get(old_url, {}).get(url)):
            clues.append(("referrers", how))
        for guess in self._guesses.get(old_url, ()):
            if guess.url == url:
                clues.append(("rewrite", f"{guess.example[0]} moved in the same way, to {guess.example[1]}"))
        stored = "text" if "text" in likeness else "title", "it is the closest stored page"
        clues = clues or [self._sources.get(url, stored)]
        alike = ", ".join(f"{signal} {value:.0%}" for signal, value in likeness.items())
        return Move(old_url, url, confidence, "; ".join([*(how for _, how in clues), f"alike in {alike}"]), clues[0][0])


def _ancestors(url: str) -> list[str]:
    """Nearest first, without a closing slash."""
    parts = url.partition("?")[0].rstrip("/").split("/")
    return ["/".join(parts[:length]) for length in range(len(parts) - 1, 2, -1)]
