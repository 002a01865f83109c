"""Fetch what may help, apply a method, narrow or regroup its answer, and say what evidence was missing."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from squeal import urls
from squeal.apps.similar import BY_LINKS, BY_TEXT, METHODS, ROWS, SimilarPage, Variations
from squeal.apps.similar.candidates import Candidate
from squeal.apps.similar.excerpts import Excerpts, links_in_posts
from squeal.apps.similar.methods import similar_pages
from squeal.apps.similar.seeds import Seeds
from squeal.document import Document
from squeal.embeddings.embedder import Embedder, open_embedder
from squeal.errors import one_of
from squeal.helpers import privacy
from squeal.helpers.helper import Backlink, Hit
from squeal.relations.relation import Context
from squeal.relations.unusable import report_shells
from squeal.store.bodies import describe
from squeal.store.corpus import Corpus
from squeal.store.derived import small_cache
from squeal.store.visits import Page, landing_of
from squeal.wording import counted

_HITS_FETCHED = 20  # of each search for a title; no tuning is on record


def similar_to_all(
    context: Context, seed_urls: Sequence[str], method: str | None, variations: Variations, limit: int
) -> list[SimilarPage]:
    """Return the pages that are like the seeds taken together."""
    method = _checked(method)
    excerpts = _gather_evidence(context, seed_urls, method, ask_outside=True)
    with small_cache(context.store):
        seeds = Seeds(context.corpus, seed_urls, excerpts, _embedder(context, method))
        kept = found = similar_pages(seeds, method)
    _report_missing_evidence(context, seeds, method, found)
    if variations.other_sites:
        own = {urls.site(url) for url in (*seeds.urls, *seeds.stored)}
        kept = [candidate for candidate in kept if urls.site(candidate.url) not in own]
    if variations.keyword or variations.link_back:
        kept = _filter_by_contents(context, seeds, kept[:ROWS], variations)
    if found and not kept:
        context.job.notice(_none_kept(len(found), variations))
    return _rows(context.corpus, (_by_host(kept) if variations.by_host else kept)[:limit])


def similar_to_each(
    context: Context, seed_urls: Sequence[str], method: str | None, ask_outside: bool
) -> Iterator[tuple[str, list[SimilarPage]]]:
    """Yield each seed with the pages that are like it. A long list gets one notice, not one for each seed."""
    method, job = _checked(method), context.job
    usable = [url for url in seed_urls if urls.normalize_http(url) == url]
    if unusable := len(seed_urls) - len(usable):
        job.notice(f"seeds that are not HTTP or HTTPS URLs were passed over: {unusable:,}")
    excerpts = _gather_evidence(context, usable, method, ask_outside)
    corpus, embedder, unanswered = context.corpus, _embedder(context, method), []
    for url in usable:
        job.check_cancelled()
        with small_cache(context.store):
            seeds = Seeds(corpus, [url], excerpts, embedder)
            found = similar_pages(seeds, method)
        if len(usable) == 1 and not job.policy.dry_run:
            _report_missing_evidence(context, seeds, method, found)
        elif not found:
            unanswered.append(url)
        yield url, _rows(corpus, found[:ROWS])
    if unanswered and not job.policy.dry_run:
        job.notice(
            f"no similar page found for {len(unanswered):,} of {len(usable):,} seeds, such as {unanswered[0]}; "
            "`squeal similar URL` says why"
        )


def _checked(method: str | None) -> str:
    return METHODS[0] if method is None else one_of("method", method, METHODS)


def _embedder(context: Context, method: str) -> Embedder | None:
    is_used = method == METHODS[0] and not context.job.policy.dry_run
    return open_embedder(context.store, context.job, may_download=False) if is_used else None


def _gather_evidence(context: Context, seed_urls: Sequence[str], method: str, ask_outside: bool) -> Excerpts:
    """Fetch the seeds, and the pages that outside helpers say cite them or resemble them.

    A post that a helper quotes is not fetched. Return those, and the search results that could not be waited for.
    """
    job, outside = context.job, context.outside
    backlinks: list[Backlink] = []
    hits: dict[str, list[Hit]] = {}
    with job.optional():
        seeds = context.fetch(seed_urls)
        if ask_outside and method in BY_LINKS:
            landings = context.corpus.urls_of(page.final_url_id for page in seeds if page.final_url_id)
            answers = outside.backlinks(job, [(url,) for url in dict.fromkeys([*seed_urls, *landings.values()])])
            backlinks = [link for _, _, links in answers for link in links]
        posts = links_in_posts(backlinks)
        parents = [link.source_url for link in backlinks if link.source_url not in posts]
        has_siblings = parents or any(len(links) > 1 for links in posts.values())
        if ask_outside and method in BY_TEXT and not has_siblings and outside.enabled(job, "search"):
            hits = _search_for_titles(context, seeds)
        wanted = dict.fromkeys([*parents, *(hit.url for found in hits.values() for hit in found)])
        pages = context.using(caps_waits=True).fetch(list(wanted))
    unread = {page.url for page in pages if page.verdict == "skipped"}
    return Excerpts(posts, {seed: [hit for hit in found if hit.url in unread] for seed, found in hits.items()})


def _search_for_titles(context: Context, seeds: Sequence[Page]) -> dict[str, list[Hit]]:
    store = context.store
    quotable = [page for page in seeds if privacy.may_quote(store, page.url, landing_of(store, page))]
    titles = {page.url: title for page in quotable if (title := describe(context.store, page.document_id).title)}
    found: defaultdict[str, list[Hit]] = defaultdict(list)
    for title, _, hits in context.outside.search(context.job, list(titles.values())):
        found[title] += hits[:_HITS_FETCHED]
    return {url: found[title] for url, title in titles.items()}


def _filter_by_contents(context: Context, seeds: Seeds, found: list[Candidate], wanted: Variations) -> list[Candidate]:
    with context.job.optional():
        pages = context.using(caps_waits=True).fetch([candidate.url for candidate in found])
    if unread := sum(page.document_id is None for page in pages):
        context.job.notice(f"{unread:,} of {len(pages):,} candidates could not be read, so they were left out")
    citing = {one.document_id for one in seeds.read_citations(context.corpus)} if wanted.link_back else None
    return [
        candidate
        for candidate, page in zip(found, pages, strict=True)
        if (citing is None or page.document_id in citing)
        and (not wanted.keyword or _has_words(context.document(page), wanted.keyword))
    ]


def _has_words(document: Document | None, words: str) -> bool:
    if document is None or not document.has_text:
        return False
    text = f"{document.title or ''} {document.text}"
    return " ".join(words.casefold().split()) in " ".join(text.casefold().split())


def _by_host(found: Sequence[Candidate]) -> list[Candidate]:
    on_host = defaultdict(list)
    for candidate in found:
        on_host[urls.authority(candidate.url).removeprefix("www.")].append(candidate)
    hosts = [
        Candidate(
            urls.origin(pages[0].url) + "/",
            sum(page.score for page in pages),
            remark=f"{counted(len(pages), 'page')}, first {pages[0].url}: {pages[0].reason}",
        )
        for pages in on_host.values()
    ]
    return sorted(hosts, key=lambda host: -host.score)


def _rows(corpus: Corpus, best: Sequence[Candidate]) -> list[SimilarPage]:
    stored = corpus.outcomes([candidate.url for candidate in best])
    gone = {url: "; it was gone when last fetched" for url, page in stored.items() if page.verdict == "gone"}
    return [
        SimilarPage(rank, one.url, float(f"{one.score:.4g}"), one.reason + gone.get(one.url, ""))
        for rank, one in enumerate(best, 1)
    ]


def _report_missing_evidence(context: Context, seeds: Seeds, method: str, found: Sequence[Candidate]) -> None:
    job = context.job
    named = seeds.urls[0] if len(seeds.urls) == 1 else "any of the seeds"
    if method in BY_LINKS and not any(one.votes for one in found):
        helpers = ", ".join(context.outside.enabled(job, "backlinks")) or "none"
        asked = f"outside helpers for backlinks: {helpers if job.settings.uses_network else 'none, offline'}"
        job.notice(
            f"no known page {'cites another page beside' if seeds.is_cited else 'links to'} {named} ({asked}); "
            "crawl or import pages that cite it, such as link lists on its subject"
        )
        if job.settings.uses_network and (suggestion := context.outside.suggestion(job, "backlinks")):
            job.notice(suggestion)
    if method in BY_TEXT:
        report_shells(job, context.store, [job.state.pages[url] for url in seeds.urls if url in job.state.pages])
    if not found and job.settings.uses_network and not job.fetches_left:
        job.mark_partial(f"the search for similar pages stopped: {job.why_skipped}")
    elif method in BY_TEXT and not found:
        if seeds.stored:
            job.notice(f"no stored page shares words with {named}; `squeal crawl URL --topic WORDS` gathers some")
        else:
            why = _why_unread(context, seeds.urls[0])
            job.notice(f"there is no text of {named} to compare ({why}); fetch it, or import an archived copy")
    if len(seeds.urls) > 1:  # among good seeds, a mistyped one would pass unseen
        for url in seeds.urls:
            alone = Seeds(seeds.corpus, [url], seeds.excerpts)
            if not alone.stored and not alone.is_cited:
                why = _why_unread(context, url)
                job.notice(f"the seed {url} adds nothing: no known page links to it, and it has no text ({why})")


def _none_kept(found: int, wanted: Variations) -> str:
    conditions = {
        "is on another site": wanted.other_sites,
        f"has the words “{wanted.keyword}”": wanted.keyword,
        "links to a seed": wanted.link_back,
    }
    looked_at = f" among the best {ROWS}" * (found > ROWS and bool(wanted.keyword or wanted.link_back))
    condition = " and ".join(text for text, is_set in conditions.items() if is_set)
    return f"similar pages were found ({found:,}), but none{looked_at} {condition}"


def _why_unread(context: Context, url: str) -> str:
    page = context.job.state.pages.get(url)
    return f"{page.verdict}: {page.error}" if page and page.error else page.verdict if page else "it is not stored"
