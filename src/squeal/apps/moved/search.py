"""A best-first search for one site's dead pages: what has been seen, what to fetch next, and what matches."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from squeal import urls
from squeal.apps.moved import Move
from squeal.apps.moved.dead_urls import CRAWL_LASTS, DeadUrl
from squeal.apps.moved.history import History, Version, changed_links, histories, links_of
from squeal.mining.rewrites import Guess, Rewrites, shared_start
from squeal.mining.soft_404 import is_home_page, is_login_page, is_probe
from squeal.mining.successors import Features, MissingPage, Successor, closest_links, successors
from squeal.relations.relation import Context
from squeal.store.bodies import load_document

# These, and the priorities in `next_urls`, are chosen by judgement, not tuned.
_SURE = 0.8  # the search for a page ends at this confidence
_GUESSES = 3  # rewrites tried for a page
_LEADS = 10  # links considered for a page in each round
_WORTH_OF_OLDER = 0.3  # of a link to a page that stood beside the dead one, against one to a new page


class MoveSearch:
    """The search on one site. `moves` holds the best answers so far.

    A lead is a URL that may be a new address. A pointer is a changed link or a rewrite that names one.
    """

    def __init__(self, context: Context, dead: Sequence[DeadUrl], stored: Collection[str], method: str | None) -> None:
        self.moves: dict[str, Move] = {}
        self.matches: dict[str, str] = {}  # the new addresses of these and of other pages that have left
        self._context, self._method = context, method
        self.dead = {one.url: one for one in dead}
        self._site = urls.site(dead[0].url)
        self._referrers = {url for one in dead for url in one.referrers}
        self.histories = histories(context, {*stored, *self._referrers})
        self._changes = sorted(time for history in self.histories.values() for time in history.changes)
        self.new_after = min(self.existed_until(one.version) for one in dead)
        self._reads_text = method != "title" and any(one.version for one in dead)
        self._features: dict[int, Features] = {}  # by document id
        self._read: set[str] = set()  # the pages whose links have been read
        self._leads: dict[str, Features] = {}
        self._found_by: dict[str, tuple[str, str]] = {}  # lead -> the method that came upon it, and how
        self._changed_links: defaultdict[str, dict[str, str]] = defaultdict(dict)  # old URL -> new URL -> how
        self._guesses: dict[str, list[Guess]] = {}
        if self._uses("referrers", "rewrite"):
            self._read_links(self._referrers)
        self._update_moves()

    @property
    def unsolved(self) -> list[DeadUrl]:
        return [one for url, one in self.dead.items() if url not in self.moves or self.moves[url].confidence < _SURE]

    def add_lead(self, url: str, title: str, method: str, how: str) -> None:
        if url not in self._found_by and _may_be_offered(url):
            self._found_by[url] = method, how
            self._leads[url] = Features(url, title)

    def next_urls(self, each: int) -> list[str]:
        """Choose for each unsolved URL the most promising pages that are not known to be live or dead."""
        unsolved = self.unsolved
        leads = [lead for url, lead in self._leads.items() if self._is_unvisited(url)]
        new = [lead for lead in leads if self.is_new(lead.url)]
        # An older page may have taken a dead one in. Those that are fresh are weighed without a visit.
        older = [lead for lead in leads if not (self._method or self.is_new(lead.url) or self.is_fresh(lead.url))]
        sought = [(dead.url, weight, page) for dead in unsolved for weight, page in self._sought(dead)]
        alike: defaultdict[str, list[tuple[float, str]]] = defaultdict(list)
        for worth, group in (1, new), (_WORTH_OF_OLDER, older):
            closest = closest_links([page for _, _, page in sought], group, _LEADS)
            for (url, weight, _), found in zip(sought, closest, strict=False):
                alike[url] += [(worth * weight * similarity, lead) for similarity, lead in found]
        chosen = []
        for dead in unsolved:
            ranked = dict.fromkeys(url for _, url in sorted([*alike[dead.url], *self._places(dead)], reverse=True))
            best = [url for url in ranked if url not in dead.tried and self._is_unvisited(url)][:each]
            dead.tried.update(best)
            chosen += best
        return chosen

    def learn_from(self, fetched: Collection[str]) -> None:
        self.histories |= histories(self._context, fetched)
        final_urls = {self.histories[url].redirects_to or url for url in fetched if url in self.histories}
        self.histories |= histories(self._context, final_urls.difference(fetched))
        self._read_links(final_urls)
        self._update_moves()

    def known_moves(self) -> list[tuple[str, str]]:
        """Return the old and new addresses that changed links, redirects and sure answers give."""
        known = [(old, new) for old, found in self._changed_links.items() for new in found]
        known += [(url, history.redirects_to) for url, history in self.histories.items() if history.redirects_to]
        return known + [(old, move.url) for old, move in self.moves.items() if move.confidence >= _SURE]

    def rewritten(self, old_url: str) -> list[str]:
        """Return the addresses that the rewrite rules give a dead URL."""
        return [guess.url for guess in self._guesses.get(old_url, ())]

    def live_pages(self) -> dict[str, Version]:
        """Return the present version of each page that could be an answer."""
        met = self._met()
        return {
            url: history.versions[-1]
            for url, history in self.histories.items()
            if history.is_live and url not in self.dead and _may_be_offered(url)
            if urls.site(url) == self._site or url in met
        }

    def _uses(self, *methods: str) -> bool:
        return self._method is None or self._method in methods

    def _sought(self, dead: DeadUrl) -> Iterator[tuple[float, Features]]:
        """Yield with a weight the page itself and those above it, which may have moved too and would link to it."""
        yield 1, Features(dead.url, dead.title)
        if dead.hint:
            yield 1, Features(dead.url, dead.hint)
        for height, url in enumerate(_ancestors(dead.url)[:2], 1):
            versions = self.histories[url].versions if url in self.histories else []
            yield 0.7**height, Features(url, versions[-1].title if versions else "")

    def _places(self, dead: DeadUrl) -> Iterator[tuple[float, str]]:
        """Yield other places to look, with priorities on the scale of similarity that fall within each kind."""
        for url in self._pointers(dead.url):
            yield 1, url
        if self._uses("climb"):
            for height, url in enumerate(_ancestors(dead.url)):
                yield 0.6 * 0.8**height, url if url in self.histories else url + "/"
        if self._uses("referrers", "rewrite"):
            for place, url in enumerate(_likely_survivors(dead)):
                yield 0.6 * 0.9**place, url

    def _pointers(self, old_url: str) -> list[str]:
        """Return where changed links and rewrite rules say that the page went."""
        links = self._changed_links.get(old_url, {}) if self._uses("referrers") else {}
        return [*links, *self.rewritten(old_url)]

    def _is_unvisited(self, url: str) -> bool:
        history = self.histories.get(url)
        return not (url in self._read or url in self.dead or (history and history.has_left and history.is_fresh))

    def is_fresh(self, url: str) -> bool:
        return url in self.histories and self.histories[url].is_fresh

    def is_new(self, url: str) -> bool:
        history = self.histories.get(url)
        return not (history and history.versions) or history.versions[0].first_seen > self.new_after

    def existed_until(self, version: Version | None) -> float:
        """Return a day after the version was seen, as a crawl takes time, or else the site's next change if sooner."""
        if version is None:
            return -math.inf
        later = bisect_right(self._changes, version.last_seen)
        return min([version.last_seen + CRAWL_LASTS, *self._changes[later : later + 1]])

    def _read_links(self, pages: Iterable[str]) -> None:
        for url in sorted(pages):
            history = self.histories.get(url)
            if url in self._read or not (history and history.is_live and history.is_fresh):
                continue
            self._read.add(url)
            links = links_of(self._context, history.versions[-1])
            for version in history.versions[:-1]:
                for old, new, anchor in changed_links(links_of(self._context, version), links):
                    self._changed_links[old].setdefault(new, f'the link "{anchor}" on {url} now leads there')
            method = self._method or ("referrers" if url in self._referrers else "climb")
            for dest, anchor, *_ in links if method in ("climb", "referrers") else ():
                if dest not in self._found_by and urls.site(dest) == self._site:
                    self.add_lead(dest, anchor, method, f"{url} links to it")

    def _update_moves(self) -> None:
        self._learn_rewrites()
        self._match()
        if self.moves and self.unsolved and self._learn_rewrites():
            self._match()

    def _learn_rewrites(self) -> bool:
        """Guess new addresses from the moves that are known, and tell whether any guess changed."""
        if not self._uses("rewrite"):
            return False
        rewrites, before, self._guesses = Rewrites(self.known_moves()), self._guesses, {}
        for url in self.dead:
            self._guesses[url] = [guess for guess in rewrites.guesses(url) if self.is_new(guess.url)][:_GUESSES]
        return before != self._guesses

    def _match(self) -> None:
        candidates = self._candidates()
        missing = []
        for url, dead in self.dead.items():
            page = self.features_of(url, dead.version) if dead.version else Features(url, dead.title)
            missing.append(MissingPage(page, self.existed_until(dead.version), self._pointers(url)))
        found = successors(
            [*missing, *self._rivals(candidates)],
            [self.features_of(url, history.versions[-1]) for url, history in candidates.items()],
            [history.versions[0].first_seen for history in candidates.values()],
            self._method if self._method in ("title", "text") else None,
        )
        self.matches = {url: successor.url for url, successor in found.items()}
        self.moves = {url: self._explain(url, found[url]) for url in self.dead if url in found}

    def _met(self) -> set[str]:
        return {*self._found_by, *(url for old_url in self.dead for url in self._pointers(old_url))}

    def _candidates(self) -> dict[str, History]:
        met = self._met()
        takes_stored = self._uses("title", "text")
        titles = {dead.title for dead in self.dead.values()}
        return {
            url: history
            for url, history in self.histories.items()
            if history.is_live
            and (url in met or (takes_stored and urls.site(url) == self._site))
            and (self.is_new(url) or history.versions[-1].title in titles)
            and url not in self.dead
            and _may_be_offered(url)
        }

    def _rivals(self, candidates: Mapping[str, History]) -> Iterator[MissingPage]:
        """Yield the other pages that a candidate could be the new address of."""
        titles = {history.versions[-1].title for history in candidates.values()}
        for url, history in self.histories.items():
            may_have_moved = not (history.is_live and history.is_fresh) and url not in candidates
            if history.versions and may_have_moved and url not in self.dead:
                version = history.versions[-1]
                if history.has_left or version.title in titles:
                    yield MissingPage(self.features_of(url, version), self.existed_until(version))

    def features_of(self, url: str, version: Version) -> Features:
        if version.document_id not in self._features:
            self._context.job.check_cancelled()
            text = load_document(self._context.store, version.document_id).main_text if self._reads_text else ""
            self._features[version.document_id] = Features(url, version.title, text)
        return self._features[version.document_id]

    def _explain(self, old_url: str, successor: Successor) -> Move:
        url, confidence, similarity = successor
        clues = []
        if self._uses("referrers") and (how := self._changed_links.get(old_url, {}).get(url)):
            clues.append(("referrers", how))
        for guess in self._guesses.get(old_url, ()):
            if guess.url == url:
                clues.append(("rewrite", f"{guess.example[0]} moved in the same way, to {guess.example[1]}"))
        stored = "text" if "text" in similarity else "title", "it is the closest stored page"
        clues = clues or [self._found_by.get(url, stored)]
        alike = ", ".join(f"{signal} {value:.0%}" for signal, value in similarity.items())
        return Move(old_url, url, confidence, "; ".join([*(how for _, how in clues), f"alike in {alike}"]), clues[0][0])


def _may_be_offered(url: str) -> bool:
    return not (is_home_page(url) or is_login_page(url) or is_probe(url))


def _likely_survivors(dead: DeadUrl) -> list[str]:
    """Order the referrers, one from each directory in turn and the farthest first: neighbours tend to move together."""
    taken: Counter[str] = Counter()
    turns = {}
    for url in sorted(dead.referrers, key=lambda url: (shared_start(url.split("/"), dead.url.split("/")), url)):
        turns[url] = taken[urls.directory(url)]
        taken[urls.directory(url)] += 1
    return sorted(turns, key=turns.__getitem__)


def _ancestors(url: str) -> list[str]:
    """Return the directories above a URL, nearest first, without a closing slash."""
    parts = url.partition("?")[0].rstrip("/").split("/")
    return ["/".join(parts[:length]) for length in range(len(parts) - 1, 2, -1)]
