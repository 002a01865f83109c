"""What a search for similar pages lacked, and what to do about it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from squeal.apps.similar import ROWS, Variations
from squeal.apps.similar.candidates import Candidate
from squeal.apps.similar.evidence import Evidence, Seeds
from squeal.relations.relation import Context


def lack_of_links(context: Context, evidence: Evidence, seeds: Seeds, found: Sequence[Candidate]) -> Iterator[str]:
    if any(one.votes for one in found):
        return
    job = context.job
    helpers = ", ".join(context.outside.able(job, "backlinks")) or "none"
    asked = f"outside helpers for backlinks: {helpers if job.settings.uses_network else 'none, offline'}"
    lack = "cites another page beside" if evidence.mentions(seeds) else "links to"
    yield (
        f"no known page {lack} {_named(seeds)} ({asked}); "
        "crawl or import pages that cite it, such as link lists on its subject"
    )
    if job.settings.uses_network and (suggestion := context.outside.suggestion(job, "backlinks")):
        yield suggestion


def lack_of_text(context: Context, seeds: Seeds) -> str:
    """For when the text gave no answer."""
    if seeds.stored:
        return f"no stored page shares words with {_named(seeds)}; `squeal crawl URL --topic WORDS` gathers some"
    why = _why_unread(context, seeds.urls[0])
    return f"there is no text of {_named(seeds)} to compare ({why}); fetch it, or import an archived copy"


def unknown_seeds(context: Context, evidence: Evidence, seeds: Seeds) -> Iterator[str]:
    """Among good seeds, a mistyped one would pass unseen."""
    for url in seeds.urls:
        alone = evidence.seeds([url])
        if not alone.stored and not evidence.mentions(alone):
            why = _why_unread(context, url)
            yield f"the seed {url} adds nothing: no known page links to it, and it has no text ({why})"


def none_kept(found: int, wanted: Variations) -> str:
    conditions = {
        "is on another site": wanted.other_sites,
        f"has the words “{wanted.keyword}”": wanted.keyword,
        "links to a seed": wanted.link_back,
    }
    looked_at = f" among the best {ROWS}" * (found > ROWS and bool(wanted.keyword or wanted.link_back))
    condition = " and ".join(text for text, is_set in conditions.items() if is_set)
    return f"similar pages were found ({found:,}), but none{looked_at} {condition}"


def _named(seeds: Seeds) -> str:
    return seeds.urls[0] if len(seeds.urls) == 1 else "any of the seeds"


def _why_unread(context: Context, url: str) -> str:
    page = context.job.state.pages.get(url)
    return f"{page.verdict}: {page.error}" if page and page.error else page.verdict if page else "it is not stored"
