from __future__ import annotations

import argparse
import sys
import time
from collections import Counter
from pathlib import Path

from squeal import urls
from squeal.apps.check.records import CheckResult, LinkFinding
from squeal.cli import status
from squeal.cli.messages import say
from squeal.cli.options import connect
from squeal.cli.report import Report
from squeal.connection.checking import MAX_PAGES, MIN_CONFIDENCE
from squeal.formats.annotations import annotation
from squeal.formats.rows import FORMATS
from squeal.formats.terminal import printable
from squeal.wording import counted

_OPTIONS = ("root", "ignore", "baseline", "update_baseline", "fix", "write", "min_confidence", "max_pages")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("targets", nargs="+", metavar="PATH-OR-URL", help="files, folders, or sites to crawl under the URL's folder")
    add("--root", type=Path, metavar="FOLDER", help="where links that begin with / lead from")
    add("--ignore", action="append", default=[], metavar="REGEX", help="check no link in which this occurs")
    add("--baseline", type=Path, metavar="FILE", help="known failures, which do not fail the check")
    add("--update-baseline", action="store_true", help="write the present failures to the baseline")
    add("--fix", action="store_true", help="find new addresses, and print a patch for the files")
    add("--write", action="store_true", help="with --fix: apply the patch")
    add("--min-confidence", type=float, default=MIN_CONFIDENCE, metavar="P", help="of a repair (default: %(default)s)")
    add("--max-pages", type=int, default=MAX_PAGES, metavar="N", help="of a site (default: %(default)s)")
    add("--format", choices=(*FORMATS, "github"), default=argparse.SUPPRESS, help="default: a table, or CSV in a pipe")
    parser.epilog = "With --strict, a link whose health is unknown fails the check too."


def run(arguments: argparse.Namespace) -> int:
    began = time.monotonic()
    with connect(arguments) as web, Report(arguments) as report:
        result = web.check(arguments.targets, listener=report, **{name: getattr(arguments, name) for name in _OPTIONS})
        if arguments.fix and result.files:
            _print_patch(result)
        elif getattr(arguments, "format", None) == "github":
            _print_annotations(result)
        else:
            shown = len(LinkFinding._fields) if arguments.fix else LinkFinding._fields.index("new_link")
            report.table(list(LinkFinding._fields[:shown]), (finding[:shown] for finding in result.findings))
    if not report.quiet:
        tally = report.tally
        say(f"{_summary(result, arguments.write)}; {tally.fetched:,} fetched, {time.monotonic() - began:.2f} s")
    return status.BROKEN_LINKS if result.failures else report.exit_status


def _print_patch(result: CheckResult) -> None:
    """The patch has stdout to itself, so that it can be piped."""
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
