"""Gather the candidates for many names at once, so that each round of fetches is one batch."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from squeal import urls
from squeal.apps.homepage import scoring, thesis
from squeal.apps.homepage.evidence import Candidate, Endorsement, Exclusions, PageEvidence, read_page
from squeal.helpers import local
from squeal.helpers.helper import Hit
from squeal.mining.home_addresses import home_key, homes_above, host_labels, is_profile
from squeal.mining.interleaving import interleave
from squeal.mining.names import Name
from squeal.mining.soft_404 import may_be_move
from squeal.relations.relation import Context
from squeal.store import mentions, search_index
from squeal.store.visits import Page, landing_of

# These limits are for each name. All are chosen by judgement, not tuned.
_HITS = 8  # results of outside helpers that are fetched
_LEADS = 30  # pages that are looked at for their title or the links to them
_NEW_LEADS = 8  # of those, how many may be unknown to the store
_BY_TEXT = 20  # pages that are looked at for their text alone
_BY_HOST = 4  # sites that are looked at for their host's name alone
_FOLLOWED = 4  # pages that are fetched because a candidate leads to them
_TITLE_IN_LINKS = 3  # how many links a title is worth, in choosing what to look at
_SHORT_TEXT = 100  # characters. Shorter texts, such as a name alone, are alike without being copies.


@dataclass
class NameSearch:
    name: Name
    hint: str | None
    hits: list[str] = field(default_factory=list)  # of the outside helpers
    links: list[search_index.MatchedLink] = field(default_factory=list)  # whose anchors have the name
    leads: list[str] = field(default_factory=list)  # every URL that is looked at
    endorsements: defaultdict[str, list[Endorsement]] = field(default_factory=lambda: defaultdict(list))


class Gatherer:
    def __init__(self, context: Context, exclusions: Exclusions, for_thesis: bool, services: Sequence[str]) -> None:
        self.context, self.services, self.without = context, services, exclusions.kinds
        self._store, self._job = context.store, context.job
        self._exclusions, self._for_thesis = exclusions, for_thesis
        self._pages: dict[str, Page] = {}
        self._final_urls: dict[str, str] = {}
        self._evidence: dict[int, PageEvidence] = {}  # by document id

    def gather(self, searches: Sequence[NameSearch]) -> None:
        self._fetch([self._exclusions.pages])
        if self.services:
            self._ask_helpers(searches)
            self._fetch([search.hits for search in searches], self._job.fetches_left // 2)
        if self._exclusions.pages or self._exclusions.sites:
            self._exclude_copies()
        search_index.update(self._store, self._job)
        for search in searches:
            self._job.check_cancelled()
            self._look_in_store(search)
        self._fetch([search.leads for search in searches])
        if not self._for_thesis:
            self._fetch([self._follow(search) for search in searches])

    def ranked(self, search: NameSearch) -> list[Candidate]:
        """Score the leads that are not dead, and return those that may be offered, best first."""
        self._job.check_cancelled()
        links = defaultdict(list)
        for link in search.links:
            links[link.dest_url].append(link)
        name, found = search.name, []
        for url in dict.fromkeys(search.leads):
            if self._may_offer(url, name):
                address = url if self._for_thesis else self._final_urls[url]
                found.append(Candidate(address, self._read(url), links[url], search.endorsements[url]))
        if self._for_thesis:
            for one in found:
                one.reasons = thesis.reasons(name.typed, one, self.without)
            return scoring.best_first(found)
        found = [one for one in scoring.best_first(scoring.scored(name, found, self.without)) if one.score]
        corpus = self.context.corpus
        known = corpus.outcomes([one.url for one in found])
        # Finding the near-duplicates is costly, and a single page has no mirrors.
        clusters = {url: corpus.cluster_of.get(page.url_id) for url, page in known.items()} if len(known) > 1 else {}
        return scoring.choose(name, search.hint, _merge_mirrors(found, clusters), self.without)

    def is_dead(self, url: str) -> bool:
        return url in self._pages and self._pages[url].verdict in ("gone", "error", "refused")

    def _ask_helpers(self, searches: Sequence[NameSearch]) -> None:
        queries = [f'"{search.name.typed.replace(chr(34), " ")}" {search.hint or ""}'.strip() for search in searches]
        answers: defaultdict[str, list[list[Hit]]] = defaultdict(list)
        for query, _, hits in self.context.outside.search(self._job, queries, self.services):
            answers[query].append(hits)
        for search, query in zip(searches, queries, strict=True):
            hits = interleave(answers[query])
            if "title" not in self.without:
                hits.sort(key=lambda hit: -search.name.strength(hit.title or ""))
            search.hits = self._allowed(filter(None, (urls.normalize(hit.url) for hit in hits)))[:_HITS]

    def _exclude_copies(self) -> None:
        exclusions, corpus = self._exclusions, self.context.corpus
        exclusions.add_copies(self._final_urls[url] for url in exclusions.pages if url in self._final_urls)
        pages, clusters = corpus.pages, corpus.cluster_of
        excluded = {clusters.get(page.url_id) for page in pages if exclusions.excludes(page.url)} - {None}
        exclusions.add_copies(page.url for page in pages if clusters.get(page.url_id) in excluded)

    def _look_in_store(self, search: NameSearch) -> None:
        store, read_time, name, without = self._store, self._job.read_time, search.name, self.without
        uses_store = local.NAME in self._job.settings.helpers
        fetched = {self._final_urls.get(url) for url in search.hits}
        search.links = [
            link
            for link in (mentions.in_anchors(store, read_time, name) if "anchor" not in without else [])
            if (thesis.has(link.anchor, name.typed) if self._for_thesis else name.strength(link.anchor))
            and (uses_store or link.source_url in fetched)
            and not self._exclusions.excludes_links_of(link.source_url)
        ]
        priority: defaultdict[str, float] = defaultdict(float)
        for link in search.links:
            priority[link.dest_url] += name.strength(link.anchor)
        if self._for_thesis:
            search.leads = self._allowed(sorted(priority, key=lambda url: -priority[url]))
            return
        titles = mentions.in_titles(store, read_time, name) if uses_store and "title" not in without else {}
        for url, title in titles.items():
            if strength := name.strength(title):
                priority[url] += _TITLE_IN_LINKS * strength
        # Every page of a site may have its owner in the title, so the short addresses go first.
        leads = self._allowed(sorted(priority, key=lambda url: (-priority[url], len(url), url)))
        known = self.context.corpus.outcomes(leads)
        new = [url for url in leads if url not in known][: _NEW_LEADS if self._job.policy.may_fetch else _LEADS]
        chosen = {*[url for url in leads if url in known][:_LEADS], *new}
        leads = [url for url in leads if url in chosen] + search.hits
        if uses_store and "url" not in without:
            leads += mentions.in_hosts(store, read_time, name)[:_BY_HOST]
        if uses_store and not {"text", "heading"} <= without:
            leads += mentions.in_texts(store, read_time, name, _BY_TEXT)
        search.leads = self._allowed(leads)

    def _follow(self, search: NameSearch) -> list[str]:
        """Add and return more leads: what pages about the name give as their own site, and the tops of sites."""
        name, further = search.name, []
        for url in search.leads:
            page, final_url = self._read(url), self._final_urls[url]
            if page.why_unread or not self._may_offer(url, name):
                continue
            if scoring.is_about(name, page) and not self._exclusions.excludes_links_of(final_url):
                named = [site for site in page.other_sites if name.is_label(host_labels(site)[0])]
                for site in dict.fromkeys([*page.own_sites, *named]):
                    if not is_profile(site):
                        search.endorsements[site].append(Endorsement(final_url, page.text))
                        further.append(site)
            if "url" not in self.without and (url in search.hits or name.mention(page.title)):
                further += homes_above(final_url, name)
        seen = set(map(home_key, search.leads))
        new = [url for url in self._allowed(further) if url in search.endorsements or home_key(url) not in seen]
        new = [url for url in new if url not in search.leads][:_FOLLOWED]
        search.leads += new
        return new

    def _allowed(self, found: Iterable[str]) -> list[str]:
        return [url for url in dict.fromkeys(found) if urls.is_http(url) and not self._exclusions.excludes(url)]

    def _fetch(self, lists: Sequence[list[str]], at_most: int | None = None) -> None:
        """Fetch every name's first choice before any name's second, in case the budget ends."""
        wanted = interleave(lists)[: at_most if self._job.policy.may_fetch else None]
        self._final_urls |= {url: url for url in wanted}
        for page in self.context.fetch(wanted):
            self._pages[page.url] = page
            self._final_urls[page.url] = landing_of(self._store, page)

    def _read(self, url: str) -> PageEvidence:
        page = self._pages.get(url)
        if page is None or page.document_id is None:
            return PageEvidence(why_unread=(page.error or page.verdict) if page else "not stored")
        if page.document_id not in self._evidence:
            self._job.check_cancelled()
            self._evidence[page.document_id] = read_page(self._store, page.document_id, self.without, self._for_thesis)
        return self._evidence[page.document_id]

    def _may_offer(self, url: str, name: Name) -> bool:
        final_url = self._final_urls[url]
        if self.is_dead(url) or self._exclusions.excludes(final_url):
            return False
        # The page of someone who has left is often sent to the front page of the site.
        return final_url == url or may_be_move(url, final_url) or scoring.is_about(name, self._read(url))


def _merge_mirrors(best_first: Sequence[Candidate], clusters: Mapping[str, int | None]) -> list[Candidate]:
    """Keep the best address of each page, with the links to all of them. `clusters` groups the near-duplicates."""
    read = {home_key(one.url) for one in best_first if one.was_read}
    # Many sites wrongly give one canonical URL to all their pages, so it is believed only between candidates.
    canonical = {
        one.url: key
        for one in best_first
        if one.page.canonical_url and (key := home_key(one.page.canonical_url)) in read - {home_key(one.url)}
    }
    kept: list[Candidate] = []
    by_key: dict[Hashable, Candidate] = {}
    for one in sorted(best_first, key=lambda one: (not one.was_read, one.url in canonical)):
        keys: list[Hashable] = [home_key(one.url)]
        if one.url in canonical:
            keys.append(canonical[one.url])
        if one.was_read and (cluster := clusters.get(one.url)) is not None:
            keys.append((cluster, len(one.page.text) < _SHORT_TEXT and one.page.labels))
        first = next((by_key[key] for key in keys if key in by_key), one)
        by_key |= dict.fromkeys(keys, first)
        if first is one:
            kept.append(one)
            continue
        first.links, first.endorsements = first.links + one.links, first.endorsements + one.endorsements
        if one.was_read and one.url not in (first.url, *first.mirrors):
            first.mirrors.append(one.url)
    return kept
