"""Gather evidence, apply a method, and say what was lacking."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from squeal import urls
from squeal.apps.similar import METHODS, ROWS, SOCIAL_METHODS, SimilarPage, Variations, published
from squeal.apps.similar.candidates import Candidate
from squeal.apps.similar.evidence import Evidence, Seeds
from squeal.apps.similar.gathering import gather
from squeal.apps.similar.mixed import mixed
from squeal.apps.similar.variations import varied
from squeal.errors import ProgrammingError, did_you_mean
from squeal.relations.relation import Context
from squeal.store import visits


class _Method(NamedTuple):
    find: Callable[[Evidence, Seeds], list[Candidate]]
    by_links: bool = True
    by_text: bool = False


def _text(evidence: Evidence, seeds: Seeds) -> list[Candidate]:
    from squeal.apps.similar.textual import text  # brings in numpy

    return text(evidence, seeds)


def _social(method: str, evidence: Evidence, seeds: Seeds) -> list[Candidate]:
    from squeal.apps.similar.social import social  # brings in numpy

    return social(method, evidence, seeds)


_METHODS = {
    "default": _Method(mixed, by_text=True),
    "basic": _Method(published.basic),
    "sibs": _Method(published.sibs),
    "cocitation": _Method(published.cocitation),
    "companion": _Method(published.companion),
    "text": _Method(_text, by_links=False, by_text=True),
    **{name: _Method(partial(_social, name)) for name in SOCIAL_METHODS},
}


def similar_to_all(
    context: Context, seed_urls: Sequence[str], method: str | None, variations: Variations, limit: int
) -> list[SimilarPage]:
    """Pages like the seeds taken together."""
    chosen = _choose(method)
    gather(context, seed_urls, chosen.by_links, chosen.by_text, ask_outside=True)
    return _answer(context, Evidence(context), seed_urls, chosen, variations, limit)


def similar_to_each(
    context: Context, seed_urls: Sequence[str], method: str | None, ask_outside: bool
) -> Iterator[tuple[str, list[SimilarPage]]]:
    chosen = _choose(method)
    seed_urls = [url for url in seed_urls if urls.is_http(url) and urls.normalize(url) == url]
    gather(context, seed_urls, chosen.by_links, chosen.by_text, ask_outside)
    evidence = Evidence(context)
    for url in seed_urls:
        context.job.check_cancelled()
        yield url, _answer(context, evidence, [url], chosen, Variations(), ROWS)


def _choose(method: str | None) -> _Method:
    name = METHODS[0] if method is None else str(method)
    if name not in _METHODS:
        raise ProgrammingError(f"similar has no method {name!r}{did_you_mean(name, METHODS)}: {', '.join(METHODS)}")
    return _METHODS[name]


def _answer(
    context: Context, evidence: Evidence, seed_urls: Sequence[str], method: _Method, variations: Variations, limit: int
) -> list[SimilarPage]:
    seeds = evidence.seeds(seed_urls)
    found = _folded(evidence, seeds, method.find(evidence, seeds))
    _say_what_lacked(context, evidence, seeds, method, found)
    best = varied(context, seeds, found, variations)[:limit]
    stored = visits.stored_pages(context.store, [candidate.url for candidate in best], context.job.horizon)
    gone = {url: "; it was gone when last fetched" for url, (page, _) in stored.items() if page.verdict == "gone"}
    return [
        SimilarPage(rank, one.url, float(f"{one.score:.4g}"), one.reason + gone.get(one.url, ""))
        for rank, one in enumerate(best, 1)
    ]


def _folded(evidence: Evidence, seeds: Seeds, found: list[Candidate]) -> list[Candidate]:
    """Best first, each page once and at the address that it has now. Ties keep their order."""
    found = sorted((one for one in found if one.score > 0), key=lambda one: -one.score)[: 10 * ROWS]
    page_of = evidence.page_of(seeds, [one.url for one in found])
    landings = evidence.spellings.landings(page_of)
    pages: dict[str, Candidate] = {}
    for one in found:
        pages.setdefault(page_of[one.url], replace(one, url=landings.get(one.url, one.url)))
    return [one for page, one in pages.items() if page not in seeds.pages]


def _say_what_lacked(
    context: Context, evidence: Evidence, seeds: Seeds, method: _Method, found: Sequence[Candidate]
) -> None:
    job = context.job
    seed = seeds.urls[0] if len(seeds.urls) == 1 else "any of the seeds"
    if method.by_links and not any(one.votes for one in found):
        helpers = ", ".join(context.outside.able(job, "backlinks")) or "none"
        lack = "cites another page beside" if evidence.mentions(seeds) else "links to"
        job.notice(
            f"no known page {lack} {seed} (outside helpers for backlinks: {helpers}); "
            "crawl or import pages that cite it, such as link lists on its subject"
        )
        if suggestion := context.outside.suggestion(job, "backlinks"):
            job.notice(suggestion)
    if method.by_text and not seeds.stored and not (found and method.by_links):
        page = job.pages.get(seeds.urls[0])
        why = f"{page.verdict}: {page.error}" if page and page.error else page.verdict if page else "it is not stored"
        job.notice(f"there is no text of {seed} to compare ({why}); fetch it, or import an archived copy")
    elif method.by_text and not found:
        job.notice(f"no stored page shares words with {seed}; `squeal crawl URL --topic WORDS` gathers some")
