"""Presenters for `check`, `moved` and `homepage`."""

from __future__ import annotations

import sys
from collections import Counter
from typing import TYPE_CHECKING, Annotated

from squeal import urls
from squeal.cli.command import Run, command
from squeal.cli.terminal import BROKEN_LINKS, say
from squeal.connection import Connection
from squeal.connection.operation import Arg
from squeal.formats.escaping import annotation, printable
from squeal.formats.rows import FORMATS
from squeal.wording import counted

if TYPE_CHECKING:
    from squeal.apps.check.records import CheckResult, LinkFinding

_Format = Annotated[str | None, Arg("default: a table, or CSV in a pipe", choices=(*FORMATS, "github"))]


@command(Connection.trace_moves)
def moved(run: Run) -> int:
    findings = run.call(run.web.trace_moves)
    moves = [move for found in findings for move in found.moves]
    run.report.records(moves, ["old_url", "url", "confidence", "reason"])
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
    if fix and result.files:
        _print_patch(result)
    elif format == "github":
        _print_annotations(result)
    else:
        repairs = ["new_link", "confidence"] if fix else []
        report.records(result.findings, ["source", "line", "link", "verdict", "reason", *repairs])
    report.tell(f"{_summary(result, write)}; {report.tally.fetched:,} fetched, {report.elapsed}")
    return BROKEN_LINKS if result.failures else report.exit_status


def _print_patch(result: CheckResult) -> None:
    """Give the patch stdout to itself, so that it can be piped."""
    for finding in result.findings:
        say(f"{finding.source}:{finding.line}: {finding.verdict}: {_described(finding)}")
    if sys.stdout.isatty():
        sys.stdout.write(printable(result.patch.decode(errors="replace")))
    else:
        sys.stdout.buffer.write(result.patch)


def _print_annotations(result: CheckResult) -> None:
    failures = set(result.failures)
    for finding in result.findings:
        level = "error" if finding in failures else "notice" if finding.verdict == "moved" else "warning"
        if urls.is_http(finding.source):
            print(annotation(level, f"{finding.source}:{finding.line}: {_described(finding)}", title=finding.verdict))
        else:
            print(annotation(level, _described(finding), file=finding.source, line=finding.line, title=finding.verdict))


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
    return f"{counted(result.links, 'link')} in {where}: {len(result.failures):,} failing{details}"
