"""Turn a finished search into answers and guesses, each with its reason and its section."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from squeal.apps.moved import Move, reasons
from squeal.apps.moved.dead_urls import DeadUrl
from squeal.apps.moved.evidence import SiteEvidence
from squeal.apps.moved.search import MoveSearch
from squeal.document.article import Article, Section
from squeal.mining.carried_text import matching_section
from squeal.mining.move_verdicts import Candidate, judge
from squeal.mining.rewrites import name_of
from squeal.mining.successors import Features, cosines

# For a page whose text is unknown. Both are chosen by judgement, not tuned.
_SIMILAR_NAME = 0.4  # the cosine of the titles or the file names that makes a guess
_BY_NAME = 0.4  # the confidence of a guess whose title or name is the same


class Conclusion(NamedTuple):
    answer: Move | None
    guesses: Sequence[Move] = ()


class Conclusions:
    """What one site's search has shown. Where the old text is unknown, or a method is named, a clear match decides."""

    def __init__(self, search: MoveSearch, max_guesses: int) -> None:
        self._search, self._site, self._max_guesses = search, search.site, max_guesses
        self._evidence = SiteEvidence(search)

    def __iter__(self) -> Iterator[tuple[str, Conclusion]]:
        search, dead = self._search, self._site.dead
        weighed = {url: one for url, one in dead.items() if not search.method and self._site.old_page(one).text}
        for one, rows in self._evidence.on_candidates(list(weighed.values())):
            yield one.url, self._from_candidates(one, judge(rows))
        others = [one for url, one in dead.items() if url not in weighed]
        for one in others:
            if match := search.matches.get(one.url):
                why = reasons.for_match(search, one.url, match.url, match.similarity)
                yield one.url, Conclusion(self._move(one, match.url, match.confidence, why))
        if self._max_guesses and not search.method:
            yield from self._guesses_by_names([one for one in others if one.url not in search.matches])

    def _from_candidates(self, dead: DeadUrl, candidates: Sequence[Candidate]) -> Conclusion:
        if candidates[0].doubt is None:
            return Conclusion(self._explained(dead, candidates[0]))
        plausible = [one for one in candidates if one.is_plausible][: self._max_guesses]
        return Conclusion(None, [self._explained(dead, one) for one in plausible])

    def _explained(self, dead: DeadUrl, candidate: Candidate) -> Move:
        url, probability, row, doubt = candidate
        if row.is_match:
            why = reasons.for_match(self._search, dead.url, url, self._search.matches[dead.url].similarity)
        else:
            why = reasons.for_candidate(self._search, dead.url, url, row, self._evidence.votes(dead))
        return self._move(dead, url, probability, why, doubt)

    def _guesses_by_names(self, dead: Sequence[DeadUrl]) -> Iterator[tuple[str, Conclusion]]:
        """Guess where the referrers' links lead now, and then the pages with the most similar names."""
        site, live = self._site, self._evidence.live
        named = [site.features(url, version, with_text=False) for url, version in live.items()] if dead else []
        for one, similarity in zip(dead, cosines(list(map(site.old_page, dead)), named), strict=False):
            alike = np.maximum(similarity["title"], similarity["name"])
            linked = {url: share for url, share in self._evidence.votes(one).by_anchor.items() if url in live}
            scores = {named[n].url: _BY_NAME * float(alike[n]) for n in np.flatnonzero(alike >= _SIMILAR_NAME)} | linked
            guesses = []
            for url in sorted(scores, key=scores.__getitem__, reverse=True)[: self._max_guesses]:
                why = reasons.for_names(url, self._evidence.votes(one))
                guesses.append(self._move(one, url, scores[url], why, "there is no old text to compare it with"))
            yield one.url, Conclusion(None, guesses)

    def _move(
        self, dead: DeadUrl, url: str, confidence: float, why: Sequence[reasons.Reason], doubt: str | None = None
    ) -> Move:
        parts = [words for _, words in why]
        if fragment := self._fragment(dead, url):
            parts.insert(0, f"it {'may now be' if doubt else 'is now'} the section #{fragment}")
        if doubt:
            parts.append(f"but {doubt}")
        return Move(dead.url, url, round(confidence, 2), "; ".join(parts), why[0][0], fragment)

    def _fragment(self, dead: DeadUrl, url: str) -> str | None:
        """Return the id of the section that a page became, if it is now only a part of the new one."""
        document = self._site.document(self._evidence.live[url])
        if not (names := document.fragment_names()):
            return None
        section, past = self._matching_section(dead, document.article), self._evidence.past(dead, url)
        if section is None and past.page is None:
            return None
        is_twin = name_of(url) == name_of(dead.url)  # there, an id with that name is only the top of the page
        namesakes = [] if is_twin else sorted(name for name in names if name.lower() == name_of(dead.url))
        choices = self._evidence.votes(dead).fragments.get(url), section and section.fragment, *namesakes
        return next((fragment for fragment in choices if fragment in names), None)

    def _matching_section(self, dead: DeadUrl, article: Article) -> Section | None:
        if dead.version is None:
            return None
        old = self._site.document(dead.version).article
        sections = [(section.level, section.heading or "", section.text) for section in article.sections]
        index = matching_section(Features(dead.url, old.title or "", old.text or ""), article.title or "", sections)
        return None if index is None else article.sections[index]
