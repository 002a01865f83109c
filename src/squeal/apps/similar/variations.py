"""The thesis's variations, and one more: ways to narrow or regroup any method's answer."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from squeal import urls
from squeal.apps.similar import ROWS, Variations
from squeal.apps.similar.candidates import Candidate
from squeal.apps.similar.evidence import Evidence, Seeds
from squeal.relations.relation import Context
from squeal.store.bodies import describe
from squeal.store.visits import Page
from squeal.wording import counted


def varied(context: Context, seeds: Seeds, found: Sequence[Candidate], wanted: Variations) -> Sequence[Candidate]:
    """`found` is sorted, best first."""
    if wanted.other_sites:
        own = {urls.site(url) for url in (*seeds.urls, *seeds.stored)}
        found = [candidate for candidate in found if urls.site(candidate.url) not in own]
    if wanted.keyword or wanted.link_back:
        found = _by_contents(context, seeds, found[:ROWS], wanted)
    return _by_host(found) if wanted.by_host else found


def _by_contents(context: Context, seeds: Seeds, found: Sequence[Candidate], wanted: Variations) -> list[Candidate]:
    with context.job.optional():
        pages = context.fetch([candidate.url for candidate in found])
    if unread := sum(page.document_id is None for page in pages):
        context.job.notice(f"{unread:,} of {len(pages):,} candidates could not be read, so they were left out")
    citing = {mention.document_id for mention in Evidence(context).mentions(seeds)} if wanted.link_back else None
    return [
        candidate
        for candidate, page in zip(found, pages, strict=True)
        if (citing is None or page.document_id in citing) and _mentions(context, page, wanted.keyword)
    ]


def _mentions(context: Context, page: Page, keyword: str | None) -> bool:
    from squeal.document.text import page_text

    if not keyword:
        return True
    document = context.document(page)
    if document is None or document.encoding is None:
        return False
    title = describe(context.store, page.document_id).title
    text = f"{title or ''} {page_text(document.body, document.encoding, document.is_html)}"
    return " ".join(keyword.casefold().split()) in " ".join(text.casefold().split())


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
