"""A check from start to result: read the sources, resolve their links, judge each target once, and report."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from squeal import urls
from squeal.apps.check.baseline import Baseline
from squeal.apps.check.files import Files, Repair, repair, write_repairs
from squeal.apps.check.generators.base import FINE
from squeal.apps.check.records import BROKEN, CheckResult, Destination, LinkFinding, Missing, Options, Source, Target
from squeal.apps.check.references import in_page
from squeal.apps.health import DEAD, Diagnosis
from squeal.crawl.scope import url_pattern
from squeal.document.occurrences import Occurrence, Spelling
from squeal.errors import DataError, ProgrammingError
from squeal.pages.log_out import would_log_out
from squeal.relations.relation import Context

# Without a scheme, a missing README.md must not be taken for a host in Moldova.
_IS_SITE = re.compile(r"https?://|www\.|(?:localhost|[\w.-]+:\d+|[\d.]{7,})(?:/|$)", re.IGNORECASE).match


class _Resolved(NamedTuple):
    source: Source
    destinations: dict[tuple[str, str], Destination]  # by reference and kind


class Checker:
    def __init__(self, context: Context, given: Sequence[str], options: Options) -> None:
        _validate(given, options)
        self._context, self._options = context.using(max_age=0, max_fetches=sys.maxsize), options
        self._sites = [text for text in given if _is_site(text)]
        self._files = Files([Path(text) for text in given if not _is_site(text)], options)
        self._ignored = [url_pattern(pattern) for pattern in options.ignore]
        self._baseline = options.baseline and Baseline(options.baseline, options.update_baseline)
        self._failing = (*BROKEN, "unknown") if context.job.settings.strict else BROKEN
        self._problems: dict[tuple[object, Destination], Diagnosis | None] = {}
        self._repairs: list[Repair] = []
        self._result = CheckResult()

    def run(self) -> CheckResult:
        resolved = [self._resolve(source) for source in self._sources()]
        self._judge(resolved)
        for each in resolved:
            self._report(*each)
        options, store_path = self._options, self._context.job.settings.store_path
        self._result.patch = b"".join(each.diff() for each in self._repairs)
        if options.write:
            write_repairs(self._repairs, store_path)
        if options.update_baseline and self._baseline:
            self._baseline.write(store_path)
        self._explain_emptiness()
        self._result.partial = self._context.job.partial_reasons
        return self._result

    def _explain_emptiness(self) -> None:
        """Keep a check that looked at nothing from passing for one that found nothing wrong."""
        job, result = self._context.job, self._result
        if not (result.files or self._sites or job.partial_reasons):
            job.notice("no file there is of a kind whose links can be checked, such as HTML or Markdown")
        elif result.skipped and not job.settings.uses_network:
            job.notice("offline, links to the Web are skipped")
        elif result.skipped and not result.links:
            job.notice("every link was skipped: each is ignored, or leads neither to a file nor to the Web")
        elif (result.files or result.pages) and not result.links:
            job.notice("no link was found to check")

    def _sources(self) -> Iterator[Source]:
        job = self._context.job
        # A folder may well hold an encrypted PDF, which its owner cannot mend, so that fails no check.
        for source in self._files.sources(on_unreadable=job.mark_partial, on_unreadable_pdf=job.notice):
            job.check_cancelled()
            self._result.files += 1
            yield source
        if self._sites:
            from squeal.apps.check.web import site_sources

            for source in site_sources(self._context, self._sites, self._options):
                self._result.pages += 1
                yield source

    def _resolve(self, source: Source) -> _Resolved:
        destinations: dict[tuple[str, str], Destination] = {}
        generator, page = source.generator, source.page
        for link in source.scan.links:
            if (key := (link.reference, link.kind)) not in destinations:
                to = generator.resolve(page, link) if generator and page else in_page(source, link.reference)
                destinations[key] = None if self._is_skipped(source, link.reference, to) else to
        return _Resolved(source, destinations)

    def _is_skipped(self, source: Source, reference: str, destination: Destination) -> bool:
        job = self._context.job
        address = destination.address if isinstance(destination, Target) and not destination.is_file else None
        if address and (not job.settings.uses_network or would_log_out(job, self._context.store, address)):
            return True
        return bool(self._ignored) and any(
            pattern.search(_shown(source, reference, destination)) for pattern in self._ignored
        )

    def _judge(self, resolved: list[_Resolved]) -> None:
        on_the_web: dict[Target, None] = {}
        written: set[str] = set()
        for source, destinations in resolved:
            for destination in destinations.values():
                if (key := _key(source, destination)) in self._problems:
                    continue
                if not isinstance(destination, Target | Missing):
                    self._problems[key] = None if destination == FINE else destination
                elif isinstance(destination, Target) and not destination.is_file:
                    on_the_web[destination] = None
                    if source.is_file:
                        written.add(destination.address)
                elif source.generator:
                    self._problems[key] = self._files.problem(source.generator, destination)
        if on_the_web:
            self._context.job.written_hosts.add(hosts=map(urls.host, written))
            self._judge_web(list(on_the_web), resolved)

    def _judge_web(self, targets: list[Target], resolved: list[_Resolved]) -> None:
        from squeal.apps.check.web import web_problems

        problems = web_problems(self._context, targets)
        self._problems.update(((None, target), problem) for target, problem in problems.items())
        dead = {target.address: problem for target, problem in problems.items() if problem and problem.verdict in DEAD}
        if self._options.fix and dead:
            from squeal.apps.moved.finder import with_new_addresses

            hints = {
                target.address: link.anchor
                for source, destinations in reversed(resolved)
                for link in source.scan.links
                if link.anchor
                and isinstance(target := destinations[link.reference, link.kind], Target)
                and target.address in dead
            }
            dead = with_new_addresses(self._context, dead, hints)
            self._problems.update(((None, each), dead[each.address]) for each in targets if each.address in dead)

    def _report(self, source: Source, destinations: dict[tuple[str, str], Destination]) -> None:
        result, options, baseline = self._result, self._options, self._baseline
        addresses: dict[Spelling, str] = {}
        failing, unchecked = set(), set()
        for link in source.scan.links:
            if (destination := destinations[link.reference, link.kind]) is None:
                result.skipped += 1
                unchecked.add(link.reference.strip())
                continue
            result.links += 1
            if not (problem := self._problems[_key(source, destination)]):
                continue
            finding = _finding(source, link, destination, problem)
            fails = finding.verdict in self._failing
            is_sure = (finding.confidence or 0) >= options.min_confidence
            if options.fix and source.data and link.spelling and finding.new_link and is_sure:
                addresses[link.spelling] = finding.new_link.partition("#")[0]
                fails = fails and not options.write
            if fails and baseline and (options.update_baseline or baseline.lists(source.name, finding.link)):
                failing.add(finding.link)
                result.known += 1
                continue
            if finding.verdict in ("blocked", "unknown"):
                unchecked.add(finding.link)
            result.findings.append(finding)
            result.failures += [finding] * fails
        if baseline:
            baseline.update(source.name, failing, unchecked)
        if addresses:
            result.repairs += len(addresses)
            self._repairs.append(repair(source, addresses))


def _key(source: Source, to: Destination) -> tuple[object, Destination]:
    """A file's fragments depend on the generator that shows it."""
    return None if isinstance(to, Target) and not to.is_file else source.generator, to


def _finding(source: Source, link: Occurrence, to: Destination, problem: Diagnosis) -> LinkFinding:
    new_link = problem.new_address
    if new_link and not urls.is_http(new_link) and source.generator and source.page:
        new_link = None if new_link == str(source.page) else source.generator.spell(source.page, link, Path(new_link))
    if new_link:
        new_link += "".join(link.reference.strip().partition("#")[1:])
    shown = _shown(source, link.reference, to)
    return LinkFinding(source.name, link.line, shown, problem.verdict, problem.reason, new_link, problem.confidence)


def _shown(source: Source, reference: str, destination: Destination) -> str:
    if source.is_file or not isinstance(destination, Target):
        return reference.strip()
    return f"{destination.address}#{destination.fragment}" if destination.fragment else destination.address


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
    if options.max_pages < 1:
        raise ProgrammingError("max-pages must be 1 or more")
    if not 0 <= options.min_confidence <= 1:
        raise ProgrammingError("min-confidence must be between 0 and 1")
