"""Gather evidence, apply a method, and say what was lacking."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from squeal import urls
from squeal.apps.similar import METHODS, ROWS, SOCIAL_METHODS, SimilarPage, Variations, lacks, published
from squeal.apps.similar.candidates import Candidate
from squeal.apps.similar.evidence import Evidence, Seeds
from squeal.apps.similar.gathering import gather
from squeal.apps.similar.mixed import mixed
from squeal.apps.similar.variations import varied
from squeal.errors import one_of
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
    evidence = Evidence(context)
    seeds = evidence.seeds(seed_urls)
    found = _folded(evidence, seeds, chosen.find(evidence, seeds))
    _say_what_lacked(context, evidence, seeds, chosen, found)
    kept = varied(context, seeds, found, variations)
    if found and not kept:
        context.job.notice(lacks.none_kept(len(found), variations))
    return _rows(context, kept[:limit])


def similar_to_each(
    context: Context, seed_urls: Sequence[str], method: str | None, ask_outside: bool
) -> Iterator[tuple[str, list[SimilarPage]]]:
    """A long list gets one note, not one for each seed."""
    chosen, job = _choose(method), context.job
    usable = [url for url in seed_urls if urls.is_http(url) and urls.normalize(url) == url]
    if unusable := len(seed_urls) - len(usable):
        job.notice(f"seeds that are not HTTP or HTTPS URLs were passed over: {unusable:,}")
    gather(context, usable, chosen.by_links, chosen.by_text, ask_outside)
    evidence, unanswered = Evidence(context), []
    for url in usable:
        job.check_cancelled()
        seeds = evidence.seeds([url])
        found = _folded(evidence, seeds, chosen.find(evidence, seeds))
        if len(usable) == 1 and not job.policy.dry_run:
            _say_what_lacked(context, evidence, seeds, chosen, found)
        elif not found:
            unanswered.append(url)
        yield url, _rows(context, found[:ROWS])
    if unanswered and not job.policy.dry_run:
        job.notice(
            f"no similar page found for {len(unanswered):,} of {len(usable):,} seeds, such as {unanswered[0]}; "
            "`squeal similar URL` says why"
        )


def _choose(method: str | None) -> _Method:
    return _METHODS[METHODS[0] if method is None else one_of("method", method, METHODS)]


def _rows(context: Context, best: Sequence[Candidate]) -> list[SimilarPage]:
    stored = visits.stored_pages(context.store, [candidate.url for candidate in best], context.job.read_time)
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
    notices = list(lacks.lack_of_links(context, evidence, seeds, found)) if method.by_links else []
    if not found and method.by_text:
        notices.append(lacks.lack_of_text(context, seeds))
    if len(seeds.urls) > 1:
        notices += lacks.unknown_seeds(context, evidence, seeds)
    for notice in notices:
        context.job.notice(notice)
