"""From names to ranked home pages, and to what was lacking where there is none."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from squeal.apps.health import health_of
from squeal.apps.homepage import METHODS, HomePage, Question, points, thesis
from squeal.apps.homepage.evidence import Reading
from squeal.apps.homepage.gathering import Gatherer, Search
from squeal.apps.homepage.lacks import what_was_lacking
from squeal.apps.homepage.left_out import LeftOut
from squeal.apps.homepage.points import Scored
from squeal.errors import DataError, one_of
from squeal.mining.names import Name
from squeal.mining.soft_404 import Landing, why_soft_404
from squeal.relations.relation import Context

MAX_NAME = 200  # characters
_ANSWERS = 10


def why_no_name(typed: object) -> str | None:
    if not isinstance(typed, str):  # such as an empty cell of a data frame
        return f"{typed!r} is not a name: it is not text"
    if len(typed) > MAX_NAME:
        return f"a name may have {MAX_NAME} characters, not {len(typed):,}"
    return None if Name(typed).parts else f"{typed!r} is not a name: it has no letters or digits"


def find_home_page(
    context: Context, question: Question, method: str | None, without: str | Iterable[str]
) -> list[HomePage]:
    if problem := why_no_name(question.name):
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
    """A cell of a list that is no name has no entry, and spoils no other."""
    if method is not None:
        one_of("method", method, METHODS)
    job, left_out, for_thesis = context.job, LeftOut(without), method == "thesis"
    searches = {q: Search(Name(q.name), q.hint) for q in questions if not why_no_name(q.name)}
    if unusable := len(set(questions)) - len(searches):
        job.notice(f"names that are blank or over {MAX_NAME} characters were passed over: {unusable:,}")
    if not searches:
        return {}
    if for_thesis and any(question.hint for question in searches):
        job.notice("method thesis gives no points for a hint; it only goes into the search")
    services = context.outside.able(job, "search") if ask_outside else []
    gatherer = Gatherer(context, left_out, for_thesis, services)

    def ranked(search: Search) -> list[Scored]:
        job.check_cancelled()
        candidates = gatherer.candidates(search)
        if not for_thesis:
            return points.choose(search.name, search.hint, candidates, left_out.kinds)
        return points.best_first(
            Scored(one, thesis.reasons(search.name.typed, one, left_out.kinds)) for one in candidates
        )

    with job.optional():
        gatherer.gather(list(searches.values()))
        chosen = {question: ranked(search)[:_ANSWERS] for question, search in searches.items()}
        dead = _dead_in_disguise(context, _not_named_by_themselves(searches, chosen))
    answers = {
        question: [
            HomePage(
                question.name, rank, one.candidate.url, one.score, tuple(one.reasons), tuple(one.candidate.mirrors)
            )
            for rank, one in enumerate((one for one in found if one.candidate.url not in dead), 1)
        ]
        for question, found in chosen.items()
    }
    for notice in what_was_lacking(context, searches, answers, gatherer, left_out, services):
        job.notice(notice)
    return answers


def _not_named_by_themselves(
    searches: Mapping[Question, Search], chosen: Mapping[Question, list[Scored]]
) -> dict[str, Reading]:
    return {
        one.candidate.url: page
        for question, found in chosen.items()
        for one in found
        if (page := one.candidate.reading) and not points.is_about(searches[question].name, page)
    }


def _dead_in_disguise(context: Context, read: Mapping[str, Reading]) -> set[str]:
    """Those that say "not found" with status 200. An imported page is taken as it was, and not asked for again."""
    dead = {url for url, page in read.items() if why_soft_404(Landing(url, url, 0, page.title, page.whole_text), None)}
    live = [url for url in read if url in context.job.state.pages and url not in context.job.state.imports_used]
    return dead | {health.url for health in health_of(context, live) if health.verdict == "soft_404"} if live else dead
