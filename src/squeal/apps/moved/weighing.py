"""After the search: gather what the store says about the dead pages that have no clear match, and weigh it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from squeal.apps.moved import Move
from squeal.apps.moved.dead_urls import DeadUrl
from squeal.apps.moved.history import Version, links_of
from squeal.apps.moved.search import MoveSearch
from squeal.document.article import Article, Section
from squeal.mining.carried_text import matching_section
from squeal.mining.move_evidence import Candidate, Clues, weigh
from squeal.mining.relinks import Citer, Relinks, relinks
from squeal.mining.rewrites import Renames, name_of, stem_of
from squeal.mining.successors import Features, closest_links
from squeal.relations.relation import Context
from squeal.store.bodies import load_document

# For each dead URL. All are chosen by judgement, not tuned.
_VOTERS = 20  # citers whose links are compared
_CHANGED_PAGES = 500  # older pages whose text is read, since they may have taken it in
_UNCHANGED_PAGES = 50  # these show which words are common, and that a likeness is not special

_WORTH_SAYING = 0.1


class Weighing:
    """The evidence on one site, once its search has ended."""

    def __init__(self, context: Context, search: MoveSearch) -> None:
        self._context, self._search, self._histories = context, search, search.histories
        self._live = search.live_pages()
        self._was = {new: old for old, new in search.matches.items()}
        self._citers: dict[tuple[int, int], Citer] = {}  # by the ids of the two documents
        self._relinks: dict[str, Relinks] = {}

    def candidates(self, dead: Sequence[DeadUrl]) -> dict[str, list[Candidate]]:
        """Return for each dead URL the live pages that it may have become, the likeliest first."""
        clues = list(self._clues(dead))
        live = [self._search.features_of(url, self._live[url]) for url in self._worth_reading(dead, clues)]
        found = {}
        for one, candidates in zip(dead, weigh(clues, live, self._former), strict=False):
            self._context.job.check_cancelled()
            found[one.url] = candidates
        return found

    def explain(self, old_url: str, candidate: Candidate) -> Move:
        """Return a candidate as a move, with its evidence in words."""
        dead = self._search.dead[old_url]
        url, probability, evidence, _ = candidate
        clues = []
        if example := self._relinks_of(dead).examples.get(url):
            clues.append(("referrers", f'the link "{example[1]}" on {example[0]} now leads there'))
        elif evidence.links**2 >= _WORTH_SAYING:
            clues.append(("referrers", "a link to it stands where one to the old page did"))
        if evidence.rule:
            clues.append(("rewrite", "other addresses changed in the same way"))
        if evidence.parent:
            clues.append(("climb", "it is the page above"))
        if (phrases := evidence.phrases**2) >= _WORTH_SAYING:
            clues.append(("text", f"it has gained {phrases:.0%} of the old page's phrases"))
        if evidence.words >= _WORTH_SAYING:
            clues.append(("text", f"it has {evidence.words:.0%} of the old page's words"))
        alike = f"alike in text {evidence.text:.0%}, title and name {evidence.names:.0%}, path {evidence.path:.0%}"
        clues.append(("title", alike))
        reason = "; ".join(how for _, how in clues)
        return self.with_section(Move(old_url, url, round(min(probability, 0.99), 2), reason, clues[0][0]))

    def with_section(self, move: Move) -> Move:
        """Add the fragment, if the old page is now only a part of the new one."""
        dead = self._search.dead[move.old_url]
        document = load_document(self._context.store, self._live[move.url].document_id)
        if not (names := document.fragment_names()):
            return move
        section = self._matching_section(dead, document.article)
        if section is None and self._former(dead.url, move.url) is None:
            return move
        namesakes = sorted(name for name in names if name.lower() == name_of(dead.url))
        for fragment in self._relinks_of(dead).fragments.get(move.url), section and section.fragment, *namesakes:
            if fragment in names:
                return move._replace(fragment=fragment, reason=f"it is now the section #{fragment}; {move.reason}")
        return move

    def _matching_section(self, dead: DeadUrl, article: Article) -> Section | None:
        if dead.version is None:
            return None
        old = load_document(self._context.store, dead.version.document_id).article
        sections = [(section.level, section.heading or "", section.text) for section in article.sections]
        index = matching_section(Features(dead.url, old.title or "", old.text or ""), article.title or "", sections)
        return None if index is None else article.sections[index]

    def _clues(self, dead: Sequence[DeadUrl]) -> Iterator[Clues]:
        renames, by_name = Renames(self._search.known_moves()), defaultdict(list)
        for url in self._live:
            by_name[name_of(url)].append(url)
        now_at = {stem_of(url): url for url in self._live}
        now_at |= {stem_of(old): new for old, new in self._search.matches.items()}
        for one in dead:
            page = self._search.features_of(one.url, one.version) if one.version else Features(one.url, one.title)
            by_rule = {url for name in renames.names(one.url) for url in by_name[name]}
            by_rule.update(self._search.rewritten(one.url))
            citers = {citer.url for citer in islice(self._citers_of(one), _CHANGED_PAGES) if citer.cited(one.url)}
            parent = now_at.get(stem_of(one.url).rpartition("/")[0])
            yield Clues(page, self._relinks_of(one), by_rule, parent, citers)

    def _relinks_of(self, dead: DeadUrl) -> Relinks:
        if dead.url not in self._relinks:
            self._relinks[dead.url] = relinks(dead.url, list(islice(self._citers_of(dead), _VOTERS)))
        return self._relinks[dead.url]

    def _citers_of(self, dead: DeadUrl) -> Iterator[Citer]:
        """Yield the pages that linked to a dead page and have changed since, wherever they are now."""
        for url in sorted(dead.referrers):
            history = self._histories.get(url)
            now_at = self._search.matches.get(url) or (history and history.redirects_to) or url
            present = self._histories.get(now_at)
            if not (history and history.versions and present and present.is_live):
                continue
            before, after = self._beside(dead, url) or history.versions[0], present.versions[-1]
            if before != after:
                yield self._citer(now_at, before, after)

    def _citer(self, url: str, before: Version, after: Version) -> Citer:
        key = before.document_id, after.document_id
        if key not in self._citers:
            had, has = links_of(self._context, before), links_of(self._context, after)
            self._citers[key] = Citer(url, had, has, self._search.matches)
        return self._citers[key]

    def _beside(self, dead: DeadUrl, url: str) -> Version | None:
        """Return the version that a page had while the dead page was alive."""
        until = self._search.existed_until(dead.version)
        versions = self._histories[url].versions if url in self._histories else []
        return next((version for version in reversed(versions) if version.first_seen <= until), None)

    def _former(self, old_url: str, url: str) -> Features | None:
        """Return a live page as it was beside the dead one, at this address or the one that it has moved from."""
        dead = self._search.dead[old_url]
        for address in (url, self._was.get(url, url)):
            if address != old_url and (version := self._beside(dead, address)):
                return self._search.features_of(address, version)
        return None

    def _worth_reading(self, dead: Sequence[DeadUrl], clues: Sequence[Clues]) -> list[str]:
        """Return the new pages, those that a clue names, and of the others those with the most similar names."""
        wanted = {url for url in self._live if self._search.is_new(url)}
        for one in clues:
            wanted.update(one.relinks.by_anchor, one.relinks.by_place, one.by_rule, one.citers, [one.parent or ""])
        others = self._live.keys() - wanted
        changed = {url for url in others if self._live[url].first_seen > self._search.new_after}
        wanted.update(self._closest(dead, changed, _CHANGED_PAGES))
        wanted.update(self._closest(dead, others - changed, _UNCHANGED_PAGES))
        return sorted(wanted & self._live.keys())

    def _closest(self, dead: Sequence[DeadUrl], pages: Collection[str], each: int) -> Collection[str]:
        if len(pages) <= each * len(dead):
            return pages
        named = [Features(url, self._live[url].title) for url in sorted(pages)]
        found = closest_links([Features(one.url, one.title) for one in dead], named, each)
        return {url for closest in found for _, url in closest}
