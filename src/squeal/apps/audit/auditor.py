"""Run an audit: crawl, survey, ask each rule, and compare with the last time."""

from __future__ import annotations

import json
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from squeal.apps.audit.changes import compare
from squeal.apps.audit.limits import blind_spots
from squeal.apps.audit.records import UNCHECKED, Audit, AuditFinding, AuditRule, Options, Survey
from squeal.apps.audit.relations import SURVEYS
from squeal.apps.audit.rulebook import query_of, relations_of
from squeal.apps.audit.survey import crawl_rules, survey_site
from squeal.apps.audit.walk import sitemaps_beside
from squeal.apps.health import WORKING
from squeal.crawl.crawler import Crawler
from squeal.engine.engine import Engine
from squeal.errors import DataError, ProgrammingError
from squeal.formats.escaping import plain
from squeal.formats.times import to_datetime
from squeal.pages.job import Job
from squeal.pages.sitemaps import Sitemaps
from squeal.relations.relation import Context
from squeal.store import audits
from squeal.store.crawls import Entry
from squeal.store.database import now
from squeal.wording import counted, some_of

_HISTORY = 11  # earlier audits in the report's chart


class _SiteCrawler(Crawler):
    """A crawl that also takes the pages of a sitemap in the start's own folder."""

    def __init__(self, context: Context, site: str, options: Options) -> None:
        super().__init__(context.store, context.pages, context.job, crawl_rules(site, options), options.max_pages)
        self._context = context

    def _first_entries(self, seeds: Sequence[str], limit: int | None) -> list[Entry]:
        entries = super()._first_entries(seeds, limit)
        (start,) = self._context.fetch(seeds)
        if start.document_id:
            sitemaps = Sitemaps(self._store, self._pages, self._job, optional=True)
            for listed in sitemaps.listed(sitemaps_beside(start.url, start.addresses[-1])).values():
                entries += self._selection.from_sitemaps(listed)
        return entries


def audit(engine: Engine, context: Context, site: str, rules: Sequence[AuditRule], options: Options) -> Audit:
    for rule in rules:  # before the crawl, which may take an hour
        _check_rule(engine, rule, site)
    settings = context.job.settings
    if settings.max_fetches is not None:
        options = options._replace(max_pages=min(options.max_pages, max(settings.max_fetches, 1)))
    context = context.using(
        max_age=settings.max_age or 0,
        max_fetches=sys.maxsize if settings.max_fetches is None else settings.max_fetches,
        refetch_imports=True,
    )
    job = context.job
    survey, is_cut_short = _look_at(context, site, options)
    SURVEYS[job.state] = {site: survey}

    if is_cut_short and (unfit := [rule for rule in rules if rule.needs_whole_site]):
        job.notice(f"not run, as an incomplete crawl would make them wrong: {', '.join(rule.name for rule in unfit)}")
        rules = [rule for rule in rules if rule not in unfit]
    findings = [finding for rule in rules for finding in _run_rule(engine, job, rule, site, survey)]
    for notice in blind_spots(survey, findings):
        job.notice(notice)
    result = _conclude(context, site, options, rules, survey, findings)
    result.notices, result.partial = job.notices, job.partial_reasons
    return result


def _look_at(context: Context, site: str, options: Options) -> tuple[Survey, bool]:
    """Crawl if the network may be used, and return the survey with whether the crawl fell short of the whole site."""
    job, why_short = context.job, None
    if job.settings.uses_network:
        crawl = _SiteCrawler(context, site, options).run(restart=True)
        if not crawl.complete:
            why_short = f"the crawl is incomplete: {crawl.stopped.partition('; run the same')[0]}"
        if crawl.waiting and not job.time_is_up.is_set():
            limit = "max-fetches" if options.max_pages == job.settings.max_fetches else "max-pages"
            why_short = f"the crawl is incomplete: the site has more than {options.max_pages:,} pages (raise {limit})"
    job.on_status("checking links and files")
    survey = survey_site(context, site, options)
    if not survey.pages:
        start = survey.urls[0]
        causes = {UNCHECKED: job.why_skipped, **dict.fromkeys(WORKING, "it is not an HTML page")}
        cause = causes.get(start.verdict, start.reason)
        raise DataError(f"cannot audit {site}: {cause}")
    if survey.unvisited and not job.settings.uses_network:
        missing = f"{counted(len(survey.unvisited), 'page')}, such as {survey.unvisited[0]}"
        why_short = f"the crawl is incomplete: the store lacks {missing}"
    if why_short:
        job.mark_partial(why_short)
    return survey, why_short is not None


def _check_rule(engine: Engine, rule: AuditRule, site: str) -> None:
    sql = query_of(rule, site)
    with _errors_naming(rule):
        for name in sorted(relations_of(rule) & engine.catalog.relations.keys()):
            if engine.catalog.has("", name):
                raise ProgrammingError(
                    f"it reads the built-in table {name}, which your own {name} hides; "
                    "rename yours, or audit with another store (--db)"
                )
        checked = engine.check(sql)
        if checked.changes_store:
            raise ProgrammingError("it must not write")
        if "url" not in map(str.lower, checked.columns):
            raise ProgrammingError("it needs a column named url")


def _run_rule(engine: Engine, job: Job, rule: AuditRule, site: str, survey: Survey) -> list[AuditFinding]:
    job.on_status(rule.name)
    with _errors_naming(rule), engine.run(job, query_of(rule, site)) as result:
        names = [name.lower() for name in result.columns]
        rows = [dict(zip(names, map(plain, row), strict=True)) for row in result.rows]
    doubt = ""
    if rows and rule.needs_whole_site and survey.unread:
        doubt = " (unless a page that was not read links to it)"
        job.notice(f"{rule.name} may be wrong, as the crawl is incomplete: it did not read {some_of(survey.unread, 1)}")
    found = sorted({(row["url"], (row.get("detail") or rule.meaning) + doubt, row.get("target", "")) for row in rows})
    return [AuditFinding(rule.name, url, rule.severity, detail, target or None) for url, detail, target in found]


@contextmanager
def _errors_naming(rule: AuditRule) -> Iterator[None]:
    try:
        yield
    except (ProgrammingError, DataError) as error:
        raise type(error)(f"the rule {rule.name}: {error.message}", error.place) from error


def _conclude(
    context: Context,
    site: str,
    options: Options,
    rules: Sequence[AuditRule],
    survey: Survey,
    findings: list[AuditFinding],
) -> Audit:
    """Compare the findings with the last audit's, and keep them unless they are of the past."""
    store, job = context.store, context.job
    scope = json.dumps([options.scope, *sorted(options.exclude)])
    past = audits.past_audits(store, site, scope, job.read_time, _HISTORY)
    earlier = [AuditFinding(*row) for row in audits.open_findings(store, past[-1].id)] if past else []
    findings, others = compare(findings, earlier, {rule.name for rule in rules}, survey)
    at = job.read_time if job.settings.as_of else now()
    if not (job.settings.as_of or store.is_read_only):
        audits.record(store, site, scope, at, [*findings, *others])
    return Audit(
        site,
        to_datetime(at),
        findings,
        [finding for finding in others if finding.change == "fixed"],
        list(rules),
        Counter(page.depth for page in survey.pages),
        Counter(each.verdict for each in survey.urls),
        [(to_datetime(each.at), each.severities) for each in past],
    )
