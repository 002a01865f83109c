"""Say what the rules of an audit could not see, so that no finding is missing without a word. This is pure."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from squeal.apps.audit.records import UNCHECKED, AuditFinding, Survey
from squeal.wording import counted, some_of


def blind_spots(survey: Survey, findings: Sequence[AuditFinding]) -> Iterator[str]:
    yield from _unjudged_urls(survey, findings)
    yield from _sitemap_gaps(survey)
    passed_over = [page.url for page in survey.pages if not page.indexable]
    if 2 * len(passed_over) > len(survey.pages):
        yield (
            "most pages are noindex, shells or copies of their canonical, and the rules on content pass over those: "
            + some_of(passed_over, 1)
        )


def _unjudged_urls(survey: Survey, findings: Sequence[AuditFinding]) -> Iterator[str]:
    reported = {finding.url for finding in findings}  # such as a redirect loop, whose health is unknown
    by_cause: dict[str, list[str]] = {}
    for each in survey.urls:
        if each.verdict == UNCHECKED:
            by_cause.setdefault(f"not checked ({each.reason})", []).append(each.url)
        elif each.verdict in ("blocked", "unknown") and each.url not in reported:
            by_cause.setdefault(f"{each.verdict}, so not called broken", []).append(f"{each.url} ({each.reason})")
    for cause, examples in by_cause.items():
        yield f"{counted(len(examples), 'URL')} {cause}: {some_of(examples, 1)}"


def _sitemap_gaps(survey: Survey) -> Iterator[str]:
    problems = [f"{url}: {problem}" for url, problem in survey.sitemap_problems.items()]
    elsewhere = survey.listed_elsewhere
    consequence = "so orphans and the faults of a sitemap cannot be found"
    lists_the_site = any(each.in_sitemap for each in survey.urls)
    if not (lists_the_site or elsewhere):
        yield f"no sitemap could be read, {consequence}" + f" ({some_of(problems, 2)})" * bool(problems)
        return
    if problems:
        unread = counted(len(problems), "sitemap")
        yield f"{unread} could not be read, so orphans may be missed ({some_of(problems, 2)})"
    if not lists_the_site:
        yield f"the sitemap lists only other pages ({some_of(elsewhere, 1)}), {consequence}"
    elif elsewhere:
        yield f"{counted(len(elsewhere), 'URL')} in the sitemap left out, as out of scope: {some_of(elsewhere, 1)}"
