"""A check from start to result: read the sources, resolve their links, judge each target once, and report."""

from __future__ import annotations

import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from squeal import urls
from squeal.apps.check.baseline import Baseline
from squeal.apps.check.files import Files
from squeal.apps.check.generators import CHOICES, GENERATORS
from squeal.apps.check.generators.base import FINE
from squeal.apps.check.generators.github import GitHub
from squeal.apps.check.generators.static import StaticSite
from squeal.apps.check.records import (
    BROKEN,
    CheckResult,
    Destination,
    Missing,
    Options,
    Resolved,
    Source,
    Target,
    local_path,
)
from squeal.apps.check.references import absolute_url, in_page
from squeal.apps.check.repairs.patching import write_repairs
from squeal.apps.check.reporting import Judged, Reporter, shown
from squeal.apps.health import Diagnosis, check_min_confidence, is_hidden_email
from squeal.crawl.scope import url_pattern
from squeal.document.occurrences import Occurrence
from squeal.errors import DataError, ProgrammingError
from squeal.pages.log_out import would_log_out
from squeal.relations.relation import Context

if TYPE_CHECKING:
    from squeal.apps.check.repairs.proposals import Proposals

# Without a scheme, a missing README.md must not be taken for a host in Moldova.
_IS_SITE = re.compile(r"https?://|www\.|(?:localhost|[\w.-]+:\d+|[\d.]{7,})(?:/|$)", re.IGNORECASE).match


class Checker:
    def __init__(self, context: Context, given: Sequence[str], options: Options) -> None:
        _validate(given, options)
        self._context, self._options = context.using(max_age=0, max_fetches=sys.maxsize), options
        self._sites = [text for text in given if _is_site(text)]
        self._files = Files([Path(text) for text in given if not _is_site(text)], options, context.job)
        self._ignored = [url_pattern(pattern) for pattern in options.ignore]
        self._baseline = Baseline(options.baseline, options.update_baseline) if options.baseline else None
        self._resolved: list[Resolved] = []
        self._local_problem = cache(self._files.problem)
        self._web_problems: dict[Target, Diagnosis | None] = {}
        self._has_links_to_the_web = False
        self._result = CheckResult()

    def run(self) -> CheckResult:
        options, job, result = self._options, self._context.job, self._result
        sources = list(self._sources())
        self._name_generators(sources)
        self._resolve_all(sources)
        if options.fix and self._add_moved_pages():
            del self._proposals
            self._resolve_all([*(each.source for each in self._resolved), *self._files.sources()])
        self._files.mention_unchecked()
        self._judge_web()
        reporter = Reporter(result, options, self._baseline, job.settings.strict)
        for readings in self._by_source():
            result.files += readings[0].source.is_file
            result.pages += not readings[0].source.is_file
            reporter.add(readings[0].source, self._judged(readings))
        result.patch = b"".join(each.diff() for each in reporter.repairs)
        if options.write:
            write_repairs(reporter.repairs, job.settings.store_path)
        if options.update_baseline and self._baseline:
            self._baseline.write(job.settings.store_path)
        self._explain_emptiness()
        result.partial = job.partial_reasons
        return result

    def _explain_emptiness(self) -> None:
        """Keep a check that looked at nothing from passing for one that found nothing wrong."""
        job, result = self._context.job, self._result
        if not (result.files or self._sites or job.partial_reasons):
            job.notice("no file there is of a kind whose links can be checked, such as HTML or Markdown")
        elif self._has_links_to_the_web and not job.settings.uses_network:
            job.notice("offline, links to the Web are skipped")
        elif result.skipped and not result.links:
            job.notice("every link was skipped: each is ignored, or leads neither to a file nor to the Web")
        elif (result.files or result.pages) and not result.links:
            job.notice("no link was found to check")

    def _sources(self) -> Iterator[Source]:
        for source in self._files.sources():
            self._context.job.check_cancelled()
            yield source
        if self._sites:
            from squeal.apps.check.web import site_sources

            yield from site_sources(self._context, self._sites, self._options)

    def _name_generators(self, sources: list[Source]) -> None:
        used = [each.generator for each in sources if each.generator and each.page and each.generator.owns(each.page)]
        named = self._options.generator
        if named in GENERATORS and all(isinstance(each, GitHub | StaticSite) for each in used):
            raise DataError(f"no {named} project builds these files: its configuration is not in or above their folder")
        self._result.generators = sorted({each.title for each in used if not isinstance(each, StaticSite)})

    def _resolve_all(self, sources: list[Source]) -> None:
        self._resolved = []
        stylesheets: set[Target] = set()
        for source in sources:  # which grows, as stylesheets are found
            self._context.job.check_cancelled()
            self._resolved.append(resolved := self._resolve(source))
            for (_, kind), to in resolved.destinations.items():
                if kind == "stylesheet" and isinstance(to, Target) and to.is_file and to not in stylesheets:
                    stylesheets.add(to)
                    sources += self._files.stylesheet(source, to)

    def _add_moved_pages(self) -> bool:
        """Mend the tables of contents first, since until then a page that moved is no page, and none can link to it."""
        added = False
        for source, destinations in self._resolved:
            generator, page = source.generator, source.page
            if not (generator and page and generator.is_table_of_contents(page)):
                continue
            for link in source.scan.links:
                to = destinations[link.reference, link.kind]
                problem = self._problem(source, link, to) if local_path(to) else None
                new = self._options.sure_address(problem)
                if new and (path := local_path(generator.resolve(page, link._replace(reference=new)))):
                    generator.add_page(path)
                    added = True
        return added

    def _resolve(self, source: Source) -> Resolved:
        destinations: dict[tuple[str, str], Destination] = {}
        generator, page = source.generator, source.page
        if generator and self._context.job.settings.uses_network:
            generator.download = self._download
        for link in source.scan.links:
            if (key := (link.reference, link.kind)) not in destinations:
                to = generator.resolve(page, link) if generator and page else in_page(source, link.reference)
                destinations[key] = None if self._is_skipped(source, link.reference, to) else to
        return Resolved(source, destinations)

    def _download(self, address: str) -> bytes:
        """Fetch what a project's configuration names, on the terms of any other link in a file."""
        url = absolute_url(address)
        if not isinstance(url, Target):
            raise DataError("its address is not an HTTP URL")
        if any(pattern.search(address) for pattern in self._ignored):
            raise DataError("its address is ignored")
        self._context.job.written_hosts.add(hosts=[urls.host(url.address)])
        (page,) = self._context.fetch([url.address])
        if not (document := self._context.document(page)):
            raise DataError(f"it cannot be fetched ({page.error or page.verdict})")
        return document.body

    def _is_skipped(self, source: Source, reference: str, to: Destination) -> bool:
        job = self._context.job
        if is_hidden_email(reference) or any(each.search(shown(source, reference, to)) for each in self._ignored):
            return True
        if not isinstance(to, Target) or to.is_file:
            return False
        self._has_links_to_the_web = True
        return not job.settings.uses_network or would_log_out(job, self._context.store, to.address)

    def _judge_web(self) -> None:
        words: dict[Target, str] = {}  # of the first link to each that has any
        for source, destinations in self._resolved if self._context.job.settings.uses_network else []:
            for link in source.scan.links:
                if isinstance(to := destinations[link.reference, link.kind], Target) and not to.is_file:
                    if source.is_file:
                        self._context.job.written_hosts.add(hosts=[urls.host(to.address)])
                    words[to] = words.get(to) or link.anchor
        if words:
            from squeal.apps.check.web import web_problems, with_repairs

            problems = web_problems(self._context, words)
            self._web_problems = with_repairs(self._context, problems, words) if self._options.fix else problems

    def _by_source(self) -> list[list[Resolved]]:
        """Gather the readings of each source. A file has one more for each page that includes it."""
        readings: dict[str, list[Resolved]] = defaultdict(list)
        for each in self._resolved:
            readings[os.path.realpath(each.source.name) if each.source.is_file else each.source.name].append(each)
        return list(readings.values())

    def _judged(self, readings: list[Resolved]) -> list[Judged]:
        judged: list[Judged] = []
        for source, destinations in readings:
            earlier = {(link.line, link.reference, problem) for link, _, problem in judged}
            for link in source.scan.links:
                to = destinations[link.reference, link.kind]
                problem = self._problem(source, link, to)
                if problem and problem.new_address and local_path(to) and self._files.is_included(source):
                    link = link._replace(spelling=None)  # what mends it here may break it where it is included
                if not earlier or (link.line, link.reference, problem) not in earlier:
                    judged.append(Judged(link, to, problem))
        return judged

    def _problem(self, source: Source, link: Occurrence, to: Destination) -> Diagnosis | None:
        if not isinstance(to, Target | Missing):
            return None if to == FINE else to
        if isinstance(to, Target) and not to.is_file:
            return self._web_problems[to]
        generator, page = source.generator, source.page
        assert generator and page
        problem = self._local_problem(generator, to)
        if problem and self._options.fix and problem.verdict in BROKEN:
            return self._proposals.added_to(problem, generator, page, link, to)
        return problem

    @cached_property
    def _proposals(self) -> Proposals:
        from squeal.apps.check.repairs.proposals import Proposals

        return Proposals(self._files, self._resolved, self._context.job.notice)


def _is_site(text: str) -> bool:
    return bool(_IS_SITE(text)) and ("://" in text or not Path(text).exists())


def _validate(given: Sequence[str], options: Options) -> None:
    if not given:
        raise ProgrammingError("a check needs at least one file, folder or URL")
    for text in given:
        if not _is_site(text) and not (text and Path(text).exists()):
            raise DataError(f"{text}: no such file or folder (a site's URL begins with http:// or https://)")
    if options.write and not options.fix:
        raise ProgrammingError("--write applies repairs, so it needs --fix")
    if options.write and all(map(_is_site, given)):
        raise ProgrammingError("--write changes files, but only sites were given")
    if options.update_baseline and not options.baseline:
        raise ProgrammingError("--update-baseline needs --baseline FILE")
    if options.root and not options.root.is_dir():
        raise DataError(f"the root {options.root} is not a folder")
    if options.generator not in (None, *CHOICES):
        raise ProgrammingError(f"the generator must be one of {', '.join(CHOICES)}")
    if options.max_pages < 1:
        raise ProgrammingError("max-pages must be 1 or more")
    check_min_confidence(options.min_confidence)
