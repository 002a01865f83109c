"""Tell the user what evidence a search for similar pages lacked, and how to get it."""

from __future__ import annotations

from collections.abc import Sequence

from squeal.apps.similar import BY_LINKS, BY_TEXT, ROWS, Variations
from squeal.apps.similar.candidates import Candidate
from squeal.apps.similar.seeds import Seeds
from squeal.relations.relation import Context


def report_missing_evidence(context: Context, seeds: Seeds, method: str, found: Sequence[Candidate]) -> None:
    job = context.job
    named = seeds.urls[0] if len(seeds.urls) == 1 else "any of the seeds"
    if method in BY_LINKS and not any(one.votes for one in found):
        helpers = ", ".join(context.outside.enabled(job, "backlinks")) or "none"
        asked = f"outside helpers for backlinks: {helpers if job.settings.uses_network else 'none, offline'}"
        job.notice(
            f"no known page {'cites another page beside' if seeds.citations else 'links to'} {named} ({asked}); "
            "crawl or import pages that cite it, such as link lists on its subject"
        )
        if job.settings.uses_network and (suggestion := context.outside.suggestion(job, "backlinks")):
            job.notice(suggestion)
    if method in BY_TEXT and not found:
        if seeds.stored:
            job.notice(f"no stored page shares words with {named}; `squeal crawl URL --topic WORDS` gathers some")
        else:
            why = _why_unread(context, seeds.urls[0])
            job.notice(f"there is no text of {named} to compare ({why}); fetch it, or import an archived copy")
    if len(seeds.urls) > 1:  # among good seeds, a mistyped one would pass unseen
        for url in seeds.urls:
            alone = Seeds(seeds.corpus, [url])
            if not alone.stored and not alone.citations:
                why = _why_unread(context, url)
                job.notice(f"the seed {url} adds nothing: no known page links to it, and it has no text ({why})")


def none_kept(found: int, wanted: Variations) -> str:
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
