"""Gather the candidates for many names at once, so that each round of fetches is one batch."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, zip_longest

from squeal import urls
from squeal.apps.homepage import points, stored, thesis
from squeal.apps.homepage.evidence import Candidate, Link, Reading, Voucher
from squeal.apps.homepage.folding import folded
from squeal.apps.homepage.left_out import LeftOut
from squeal.helpers import local
from squeal.helpers.helper import Hit
from squeal.mining import home_addresses as addresses
from squeal.mining.names import Name
from squeal.mining.soft_404 import may_succeed
from squeal.mining.turns import in_turns
from squeal.relations.relation import Context
from squeal.store import visits
from squeal.store.derived import good_pages
from squeal.store.duplicates import cluster_of_url_ids
from squeal.store.visits import Page, landing_of

_HITS = 8  # results of outside helpers that are fetched for a name
_LEADS = 30  # pages that are looked at for their title or their links
_NEW_LEADS = 8  # of those, how many may be unknown to the store
_DOMAINS = 4  # sites that are looked at for their host's name alone
_FOLLOWED = 4  # pages that are fetched because a candidate leads to them
_DEAD = ("gone", "error", "refused")


@dataclass
class Search:
    name: Name
    hint: str | None
    hits: list[str] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    leads: list[str] = field(default_factory=list)
    vouchers: defaultdict[str, list[Voucher]] = field(default_factory=lambda: defaultdict(list))


class Gatherer:
    def __init__(self, context: Context, left_out: LeftOut, for_thesis: bool, services: Sequence[str]) -> None:
        self._context, self._left_out, self._for_thesis, self._services = context, left_out, for_thesis, services
        self._pages: dict[str, Page] = {}
        self._landings: dict[str, str] = {}
        self._readings: dict[int, Reading] = {}

    def gather(self, searches: Sequence[Search]) -> None:
        context = self._context
        self._fetch([self._left_out.pages])
        if self._services:
            self._ask(searches)
            self._fetch([search.hits for search in searches], context.job.fetches_left // 2)
        if self._left_out.pages or self._left_out.sites:
            self._leave_out_copies()
        local.update_index(context.store, context.job)
        for search in searches:
            context.job.check_cancelled()
            self._look_in_store(search)
        self._fetch([search.leads for search in searches])
        if not self._for_thesis:
            self._fetch([self._follow(search) for search in searches])

    def candidates(self, search: Search) -> list[Candidate]:
        """Those that are not dead. But for the thesis, a page with several addresses is one candidate."""
        links: defaultdict[str, list[Link]] = defaultdict(list)
        for link in search.links:
            links[link.dest_url].append(link)
        found = [
            Candidate(
                url if self._for_thesis else self._landings[url], *self._read(url), links[url], search.vouchers[url]
            )
            for url in dict.fromkeys(search.leads)
            if self._may_offer(url, search.name)
        ]
        return found if self._for_thesis else self._folded(search.name, found)

    def dead_leads(self, search: Search) -> list[str]:
        return [url for url in search.leads if url in self._pages and self._pages[url].verdict in _DEAD]

    def _ask(self, searches: Sequence[Search]) -> None:
        queries = [f'"{search.name.typed.replace(chr(34), " ")}" {search.hint or ""}'.strip() for search in searches]
        answers: defaultdict[str, list[list[Hit]]] = defaultdict(list)
        for query, _, hits in self._context.outside.search(self._context.job, queries, self._services):
            answers[query].append(hits)
        for search, query in zip(searches, queries, strict=True):
            turns = [hit for hit in chain.from_iterable(zip_longest(*answers[query])) if hit]
            if "title" not in self._left_out.kinds:
                turns = _by_title(search.name, turns)
            search.hits = self._allowed(filter(None, (urls.normalize(hit.url) for hit in turns)))[:_HITS]

    def _leave_out_copies(self) -> None:
        context, left_out = self._context, self._left_out
        left_out.add_copies(self._landings[url] for url in left_out.pages if url in self._landings)
        pages = good_pages(context.store, context.job.read_time)
        cluster_of = cluster_of_url_ids(context.store, context.job)
        barred = {cluster_of.get(page.url_id) for page in pages if left_out.bars(page.url)} - {None}
        left_out.add_copies(page.url for page in pages if cluster_of.get(page.url_id) in barred)

    def _look_in_store(self, search: Search) -> None:
        context, name, kinds = self._context, search.name, self._left_out.kinds
        uses_store = local.NAME in context.job.settings.helpers
        fetched = {self._landings.get(url) for url in search.hits}
        search.links = [
            link
            for link in (stored.links_naming(context, name) if "anchor" not in kinds else [])
            if (thesis.has(link.anchor, name.typed) if self._for_thesis else points.strength(name.mention(link.anchor)))
            and (uses_store or link.source_url in fetched)
            and not self._left_out.silences(link.source_url)
        ]
        promise: defaultdict[str, float] = defaultdict(float)
        for link in search.links:
            promise[link.dest_url] += points.strength(name.mention(link.anchor))
        if self._for_thesis:
            search.leads = self._allowed(sorted(promise, key=lambda url: -promise[url]))
            return
        for url, title in (stored.titles_naming(context, name) if uses_store and "title" not in kinds else {}).items():
            if weight := points.strength(name.mention(title)):
                promise[url] += 3 * weight  # a title is worth about three links
        # Every page of a site may have its owner in the title, so the short addresses go first.
        leads = self._allowed(sorted(promise, key=lambda url: (-promise[url], len(url), url)))
        known = visits.stored_pages(context.store, leads, context.job.read_time)
        new = [url for url in leads if url not in known][: _NEW_LEADS if context.job.policy.may_fetch else _LEADS]
        chosen = {*[url for url in leads if url in known][:_LEADS], *new}
        by_text = stored.texts_naming(context, name) if uses_store and not {"text", "heading"} <= kinds else []
        by_domain = stored.domains_naming(context, name)[:_DOMAINS] if uses_store and "url" not in kinds else []
        search.leads = self._allowed([*(url for url in leads if url in chosen), *search.hits, *by_domain, *by_text])

    def _follow(self, search: Search) -> list[str]:
        """From a page about the name to the site that it gives as theirs, and from any up to the top of their site."""
        name, further = search.name, []
        for url in search.leads:
            page, landing = self._read(url)[0], self._landings[url]
            if page is None or not self._may_offer(url, name):
                continue
            if points.is_about(name, page) and not self._left_out.silences(landing):
                named = [site for site in page.other_sites if name.is_label(addresses.host_labels(site)[0])]
                for site in dict.fromkeys([*page.own_sites, *named]):
                    if not addresses.is_profile(site):
                        search.vouchers[site].append(Voucher(landing, page.text))
                        further.append(site)
            if "url" not in self._left_out.kinds and (url in search.hits or name.mention(page.title)):
                further += addresses.tops(landing, name)
        seen = {addresses.front(url) for url in search.leads}
        new = [url for url in self._allowed(further) if url in search.vouchers or addresses.front(url) not in seen]
        new = [url for url in new if url not in search.leads][:_FOLLOWED]
        search.leads += new
        return new

    def _allowed(self, found: Iterable[str]) -> list[str]:
        return [url for url in dict.fromkeys(found) if urls.is_http(url) and not self._left_out.bars(url)]

    def _fetch(self, lists: Sequence[list[str]], at_most: int | None = None) -> None:
        """Everyone's first choice before anyone's second, in case the budget ends."""
        wanted = in_turns(lists)
        wanted = wanted[:at_most] if self._context.job.policy.may_fetch else wanted
        self._landings |= {url: url for url in wanted}
        for page in self._context.fetch(wanted):
            self._pages[page.url] = page
            self._landings[page.url] = landing_of(self._context.store, page)

    def _read(self, url: str) -> tuple[Reading | None, str | None]:
        """What the page says, or why that is not known."""
        page = self._pages.get(url)
        if page is None or page.document_id is None:
            return None, (page.error or page.verdict) if page else "not stored"
        if page.document_id not in self._readings:
            self._context.job.check_cancelled()
            kinds = self._left_out.kinds
            self._readings[page.document_id] = stored.read(self._context, page.document_id, kinds, self._for_thesis)
        return self._readings[page.document_id], None

    def _may_offer(self, url: str, name: Name) -> bool:
        landing = self._landings[url]
        if (url in self._pages and self._pages[url].verdict in _DEAD) or self._left_out.bars(landing):
            return False
        # The page of someone who has left is often sent to the front page of the site.
        return landing == url or may_succeed(url, landing) or points.is_about(name, self._read(url)[0] or Reading())

    @cached_property
    def _cluster_of(self) -> Mapping[int, int]:
        return cluster_of_url_ids(self._context.store, self._context.job)

    def _folded(self, name: Name, found: Sequence[Candidate]) -> list[Candidate]:
        scored = points.best_first(points.Scored(one, points.reasons(name, one, self._left_out.kinds)) for one in found)
        ordered = [one.candidate for one in scored if one.score]
        known = visits.stored_pages(self._context.store, [one.url for one in ordered], self._context.job.read_time)
        ids = {url: page.url_id for url, (page, *_) in known.items()} if len(known) > 1 else {}
        return folded(ordered, {url: self._cluster_of[id_] for url, id_ in ids.items() if id_ in self._cluster_of})


def _by_title(name: Name, hits: Iterable[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: -points.strength(name.mention(hit.title or "")))
