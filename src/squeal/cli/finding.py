"""Presenters for `check`, `moved` and `homepage`."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from squeal import urls
from squeal.cli.command import Run, command
from squeal.cli.terminal import say
from squeal.connection import Connection
from squeal.connection.operation import Arg
from squeal.formats.escaping import annotation, printable
from squeal.formats.rows import FORMATS
from squeal.wording import counted, some_of

if TYPE_CHECKING:
    from squeal.apps.check.records import CheckResult, LinkFinding

_DOUBTS = ("unknown", "blocked")
_DOUBTS_SHOWN, _PLACES_SHOWN = 10, 3
_FORMATS = (*FORMATS, "github", "grouped")
_Format = Annotated[str | None, Arg("default: grouped by cause, or CSV in a pipe", choices=_FORMATS)]


@command(Connection.trace_moves)
def moved(run: Run, guesses: Annotated[bool, Arg("list the guesses as rows too, with a column `sure`")] = False) -> int:
    findings = run.call(run.web.trace_moves)
    columns = ["old_url", "url", "confidence", "reason", "sure"][: None if guesses else -1]
    rows = [
        (move.old_url, move.address, move.confidence, move.reason, int(bool(found.moves)))[: len(columns)]
        for found in findings
        for move in found.moves or (found.guesses if guesses else ())
    ]
    run.report.table(columns, rows)
    run.report.notice(*(notice for found in findings for notice in found.notices))
    return run.report.summarize()


@command(Connection.homepage)
def homepage(run: Run, reasons: Annotated[bool, Arg("show a row for each reason, with its points")] = False) -> int:
    if reasons:
        rows = [(page.rank, page.url, *reason) for page in run.call(run.web.homepage) for reason in page.reasons]
        run.report.table(["rank", "url", "points", "kind", "reason"], rows)
    else:
        run.show(run.web.homepage)
    return run.report.summarize()


@command(Connection.check, epilog="With --strict, a link whose health is unknown fails the check too.")
def check(run: Run, fix: bool, write: bool, format: _Format = None) -> int:
    result, report = run.call(run.web.check), run.report
    report.has_faults = bool(result.failures)
    columns = ["source", "line", "link", "verdict", "reason", *(["new_link", "confidence"] if fix else [])]
    if fix and result.files:
        _say_findings(run, result, format or report.format, columns)
        _print_patch(result)
    elif format == "github":
        for line in _annotations(result):
            print(line)
    elif format == "grouped" or (format is None and report.format is None and sys.stdout.isatty()):
        for line in _by_cause(result):
            print(printable(line))
    else:
        report.records(result.findings, columns)
    report.tell(f"{_summary(result, write)}; {report.tally.fetched:,} fetched, {report.elapsed}")
    return report.exit_status


def _say_findings(run: Run, result: CheckResult, format: str | None, columns: list[str]) -> None:
    """Write the findings to stderr, so that the patch has stdout to itself and can be piped."""
    if format and format in FORMATS:
        run.report.write(columns, result.findings, format, sys.stderr, None)
    else:
        for line in _annotations(result) if format == "github" else _by_cause(result):
            say(line)


def _print_patch(result: CheckResult) -> None:
    if sys.stdout.isatty():
        sys.stdout.write(printable(result.patch.decode(errors="replace")))
    else:
        sys.stdout.buffer.write(result.patch)


def _by_cause(result: CheckResult) -> Iterator[str]:
    """Describe each cause once. The faults come last, where they stay in sight."""
    failures = set(result.failures)
    doubts = [cause for cause in result.causes if cause[0].verdict in _DOUBTS and failures.isdisjoint(cause)]
    doubts.sort(key=len, reverse=True)
    for first, *others in doubts[:_DOUBTS_SHOWN]:
        yield f"{first.verdict}: {counted(1 + len(others), 'link')}: {first.reason}"
        yield f"    {'such as ' * bool(others)}{first.source}:{first.line}: {first.link}"
    if hidden := sum(map(len, doubts[_DOUBTS_SHOWN:])):
        yield f"and {counted(hidden, 'other link')} that cannot be judged (--format table lists all)"
    rest = [cause for cause in result.causes if cause[0].verdict not in _DOUBTS or not failures.isdisjoint(cause)]
    for first, *others in sorted(rest, key=lambda cause: cause[0].verdict != "moved"):
        yield f"{first.source}:{first.line}: {first.verdict}: {_described(first)}"
        if others:
            _, *places = dict.fromkeys(f"{each.source}:{each.line}" for each in (first, *others))
            where = f"in all: also at {some_of(places, _PLACES_SHOWN)}" if places else "on that line"
            yield f"    {counted(1 + len(others), 'link')} {where}"


def _annotations(result: CheckResult) -> Iterator[str]:
    failures = set(result.failures)
    for finding in result.findings:
        level = "error" if finding in failures else "notice" if finding.verdict == "moved" else "warning"
        if urls.is_http(finding.source):
            yield annotation(level, f"{finding.source}:{finding.line}: {_described(finding)}", title=finding.verdict)
        else:
            yield annotation(level, _described(finding), file=finding.source, line=finding.line, title=finding.verdict)


def _described(finding: LinkFinding) -> str:
    advice = f" -> {finding.new_link} (confidence {finding.confidence:.2f})" if finding.new_link else ""
    return f"{finding.link} ({finding.reason}){advice}"


def _summary(result: CheckResult, written: bool) -> str:
    places = [counted(number, noun) for number, noun in ((result.files, "file"), (result.pages, "page")) if number]
    counts = {
        **Counter(finding.verdict for finding in result.findings),
        "in the baseline": result.known,
        "skipped": result.skipped,
        "repaired" if written else "repairable with --write": result.repairs,
    }
    details = "".join(f", {number:,} {label}" for label, number in counts.items() if number)
    where = " and ".join(places) or "0 files"
    rules = f"; by the rules of {' and '.join(result.generators)}" if result.generators else ""
    return f"{counted(result.links, 'link')} in {where}: {len(result.failures):,} failing{details}{rules}"
