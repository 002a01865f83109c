"""Turn judged links into the result: findings, their causes, what the baseline knows, and the repairs to make."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from squeal.apps.check.baseline import Baseline
from squeal.apps.check.records import (
    BROKEN,
    CheckResult,
    Destination,
    LinkFinding,
    Missing,
    Options,
    Source,
    Target,
)
from squeal.apps.check.repairs.patching import Repair, repair
from squeal.apps.health import Diagnosis
from squeal.document.occurrences import Occurrence, Spelling


class Judged(NamedTuple):
    link: Occurrence
    to: Destination
    problem: Diagnosis | None  # its `new_address` is a reference, with a fragment only if that is to change


class Reporter:
    def __init__(self, result: CheckResult, options: Options, baseline: Baseline | None, strict: bool) -> None:
        self._result, self._options, self._baseline = result, options, baseline
        self._failing = (*BROKEN, "unknown") if strict else BROKEN
        self._causes: dict[object, list[LinkFinding]] = {}
        self.repairs: list[Repair] = []

    def add(self, source: Source, links: Sequence[Judged]) -> None:
        """Report the links of one source. Those of an included file are given for each page that includes it."""
        result, options, baseline = self._result, self._options, self._baseline
        addresses = self._agreed(links) if source.data else {}
        failing, unchecked = set(), set()
        reported: set[tuple[Spelling | None, str]] = set()
        for link, to, problem in links:
            if to is None:
                result.skipped += 1
                unchecked.add(link.reference.strip())
                continue
            result.links += 1
            if not problem or (link.spelling and (link.spelling, problem.verdict) in reported):
                continue
            reported.add((link.spelling, problem.verdict))
            finding = _finding(source, link, to, problem)
            fails = finding.verdict in self._failing and not (options.write and link.spelling in addresses)
            if fails and baseline and (options.update_baseline or baseline.lists(source.name, finding.link)):
                failing.add(finding.link)
                result.known += 1
                continue
            if finding.verdict in ("blocked", "unknown"):
                unchecked.add(finding.link)
            result.findings.append(finding)
            result.failures += [finding] * fails
            self._group(finding, to)
        if baseline:
            baseline.update(source.name, failing, unchecked)
        if addresses:
            result.repairs += len(addresses)
            self.repairs.append(repair(source, addresses))

    def _agreed(self, links: Sequence[Judged]) -> dict[Spelling, str]:
        """Return the sure repairs. A link that works in one of the pages that show it is left as it is."""
        proposed: dict[Spelling, set[str | None]] = defaultdict(set)
        for link, _, problem in links:
            if link.spelling:
                proposed[link.spelling].add(self._options.sure_address(problem))
        return {spelling: new for spelling, each in proposed.items() if len(each) == 1 and (new := each.pop())}

    def _group(self, finding: LinkFinding, to: Destination) -> None:
        cause: tuple[object, ...] = (finding.verdict, finding.reason, finding.confidence)
        if finding.verdict != "unknown" or (isinstance(to, Target) and not to.is_file):
            cause += (to.address if isinstance(to, Target | Missing) else finding.link,)
        if cause not in self._causes:
            self._causes[cause] = []
            self._result.causes.append(self._causes[cause])
        self._causes[cause].append(finding)


def shown(source: Source, reference: str, to: Destination) -> str:
    """Return a link as it is written in a file, and in full for a page."""
    if source.is_file or not isinstance(to, Target):
        return reference.strip()
    return f"{to.address}#{to.fragment}" if to.fragment else to.address


def _finding(source: Source, link: Occurrence, to: Destination, problem: Diagnosis) -> LinkFinding:
    verdict, reason, new_link, confidence = problem
    if new_link and "#" not in new_link:
        new_link += "".join(link.reference.strip().partition("#")[1:])
    return LinkFinding(source.name, link.line, shown(source, link.reference, to), verdict, reason, new_link, confidence)
