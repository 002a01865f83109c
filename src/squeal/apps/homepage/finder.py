"""Turn names into ranked home pages, and say what was missing where there is none."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

from squeal.apps.health import health_of
from squeal.apps.homepage import METHODS, HomePage, Question
from squeal.apps.homepage.candidates import Gatherer, NameSearch
from squeal.apps.homepage.evidence import Exclusions, PageEvidence
from squeal.apps.homepage.scoring import is_about
from squeal.errors import DataError, one_of
from squeal.helpers import local
from squeal.mining.names import Name
from squeal.mining.soft_404 import Response, why_soft_404
from squeal.relations.relation import Context

MAX_NAME = 200  # characters
_MAX_ANSWERS = 10
_TO_GET_BACKLINKS = "`squeal crawl` or `squeal import` pages that would link there, such as a staff list"


def find_home_page(
    context: Context, question: Question, method: str | None, without: str | Iterable[str]
) -> list[HomePage]:
    if problem := _why_no_name(question.name):
        raise DataError(problem)
    if not isinstance(question.hint, str | None):
        raise DataError(f"a hint is text or None, not {question.hint!r}")
    return find_home_pages(context, [question], method, without)[question]


def find_home_pages(
    context: Context,
    questions: Sequence[Question],
    method: str | None,
    without: str | Iterable[str],
    ask_outside: bool = True,
) -> dict[Question, list[HomePage]]:
    """Answer a list of questions. One whose name is unusable gets no entry, and spoils no other."""
    if method is not None:
        one_of("method", method, METHODS)
    job, exclusions, for_thesis = context.job, Exclusions(without), method == "thesis"
    searches = {q: NameSearch(Name(q.name), q.hint) for q in questions if not _why_no_name(q.name)}
    if unusable := len(set(questions)) - len(searches):
        job.notice(f"names that are blank or over {MAX_NAME} characters were passed over: {unusable:,}")
    if not searches:
        return {}
    if for_thesis and any(question.hint for question in searches):
        job.notice("method thesis gives no points for a hint; it only goes into the search")
    context = context.using(caps_waits=True)
    gatherer = Gatherer(context, exclusions, for_thesis, context.outside.enabled(job, "search") if ask_outside else [])
    with job.optional():
        gatherer.gather(list(searches.values()))
        chosen = {question: gatherer.ranked(search)[:_MAX_ANSWERS] for question, search in searches.items()}
        doubtful = {
            one.url: one.page
            for question, found in chosen.items()
            for one in found
            if one.was_read and not is_about(searches[question].name, one.page)
        }
        dead = _soft_404s(context, doubtful)
    answers = {
        question: [
            HomePage(question.name, rank, one.url, one.score, tuple(one.reasons), tuple(one.mirrors))
            for rank, one in enumerate((one for one in found if one.url not in dead), 1)
        ]
        for question, found in chosen.items()
    }
    if not job.policy.dry_run:
        for notice in _notices(gatherer, searches, answers):
            job.notice(notice)
    return answers


def _why_no_name(typed: object) -> str | None:
    if not isinstance(typed, str):  # such as an empty cell of a data frame
        return f"{typed!r} is not a name: it is not text"
    if len(typed) > MAX_NAME:
        return f"a name may have {MAX_NAME} characters, not {len(typed):,}"
    return None if Name(typed).parts else f"{typed!r} is not a name: it has no letters or digits"


def _soft_404s(context: Context, pages: Mapping[str, PageEvidence]) -> set[str]:
    """Return the pages that are soft 404s. An imported page is taken as it was, and not asked for again."""
    state = context.job.state
    dead = {
        url for url, page in pages.items() if why_soft_404(Response(url, url, 0, page.title, page.whole_text), None)
    }
    if live := [url for url in pages if url in state.pages and url not in state.imports_used]:
        dead.update(health.url for health in health_of(context, live) if health.verdict == "soft_404")
    return dead


def _notices(
    gatherer: Gatherer, searches: Mapping[Question, NameSearch], answers: Mapping[Question, list[HomePage]]
) -> Iterator[str]:
    """Yield what the search lacked, and what to do about it."""
    job, services, uses_links = gatherer.context.job, gatherer.services, "anchor" not in gatherer.without
    if job.policy.may_fetch and not job.fetches_left:
        yield f"the search for home pages stopped: {job.why_skipped}"
    if unfit := [question.name for question, pages in answers.items() if _misses_the_hint(pages)]:
        others = f", nor for {len(unfit) - 1:,} more" if len(unfit) > 1 else ""
        yield f"no page found for {unfit[0]} fits the hint{others}"
    missing = [search for question, search in searches.items() if not answers[question]]
    if not missing:
        if uses_links and not any(search.links for search in searches.values()):
            yield f"no backlinks with the name were found; for a surer answer, {_TO_GET_BACKLINKS}"
        return
    if len(searches) == 1:
        yield f"no home page found for {missing[0].name.typed}: {_why_none(missing[0], gatherer, uses_links)}"
    else:
        yield f"no home page found for {len(missing):,} of {len(searches):,} names; `squeal homepage NAME` says why"
    if local.NAME not in job.settings.helpers:
        yield "the store was not searched: add local to helpers"
    elif uses_links and not all(search.links for search in missing):
        yield f"for backlinks, {_TO_GET_BACKLINKS}"
    if not job.settings.uses_network:
        yield "Squeal is offline, so no outside search helper was asked and no page was fetched"
        return
    yield f"the search helpers asked were {', '.join(services)}" if services else "no outside search helper was asked"
    if suggestion := gatherer.context.outside.suggestion(job, "search"):
        yield suggestion


def _misses_the_hint(pages: Sequence[HomePage]) -> bool:
    fits = [reason.points for page in pages for reason in page.reasons if reason.kind == "hint"]
    return bool(fits) and not any(fits)


def _why_none(search: NameSearch, gatherer: Gatherer, uses_links: bool) -> str:
    linked = {link.dest_url for link in search.links}
    if dead := [url for url in search.leads if url in linked and gatherer.is_dead(url)]:
        return f"{dead[0]} was linked by that name, but does not answer (try `squeal moved` on it)"
    if linked:
        return "links have the name, but none leads to a live page that seems to be their own"
    links = "no backlink has the name in its text" if uses_links else "backlinks were left out"
    pages = "no page that was looked at seems to be their own" if search.leads else "nothing else led to a page"
    return f"{links}, and {pages}"
