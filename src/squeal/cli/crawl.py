from __future__ import annotations

import argparse
import heapq
import time
from pathlib import Path

from squeal.cli import status
from squeal.cli.messages import say
from squeal.cli.options import connect, positive
from squeal.cli.report import Report
from squeal.crawl.crawler import CrawlSummary
from squeal.crawl.scope import SCOPES
from squeal.crawl.topical.findings import TopicalSummary
from squeal.crawl.topical.strategies import STRATEGIES
from squeal.errors import ProgrammingError
from squeal.formats.seeds import read_seeds
from squeal.pages.job import Tally
from squeal.wording import counted

_BEST_SHOWN = 5
_OPTIONS = (
    "topic",
    "strategy",
    "batch",
    "random_seed",
    "max_pages",
    "scope",
    "include",
    "exclude",
    "depth",
    "pages_per_site",
    "sitemaps",
    "ignore_nofollow",
    "ignore_traps",
    "restart",
)


def add_scope(parser: argparse.ArgumentParser) -> None:
    """What a crawl on Spark takes too."""
    add = parser.add_argument
    add("urls", nargs="*", metavar="URL", help="where to start")
    add("--seeds", type=Path, metavar="FILE", help="more of them: a list, or a table with a column of URLs")
    add("--max-pages", type=positive, metavar="N", help="stop after this many; running it again takes N more")
    add("--scope", choices=SCOPES, help="the seeds' folders, hosts or sites, or anywhere (default: host)")
    add("--include", action="append", default=[], metavar="REGEX", help="follow only URLs in which one of these occurs")
    add("--exclude", action="append", default=[], metavar="REGEX", help="follow no URL in which this occurs")
    add("--depth", type=int, metavar="N", help="follow at most this many links from a seed")
    add("--ignore-nofollow", action="store_true", help="follow links that are marked nofollow too")
    add("--ignore-traps", action="store_true", help="follow links that look like a trap too")
    add("--restart", action="store_true", help="begin again, instead of going on with the same unfinished crawl")


def configure(parser: argparse.ArgumentParser) -> None:
    add_scope(parser)
    add = parser.add_argument
    add("--pages-per-site", type=positive, metavar="N", help="take at most this many pages from each site")
    add("--no-sitemaps", dest="sitemaps", action="store_false", help="do not add the pages that sitemaps list")
    add = parser.add_argument_group("topical crawls").add_argument
    add("--topic", metavar="WORDS", help="go first where these are likely, on any host; the seeds may be left out")
    add("--strategy", choices=STRATEGIES, metavar="NAME", help=f"how to choose links: {', '.join(STRATEGIES)}")
    add("--batch", type=positive, metavar="N", help="pages in a round: best-first's N (default: 4, growing to 128)")
    add("--random-seed", type=int, metavar="N", help="for the choices of infospiders (default: 0)")


def seeds(arguments: argparse.Namespace) -> list[str]:
    for url in arguments.urls:
        if url.endswith((".txt", ".csv", ".tsv", ".xlsx")) and Path(url).is_file():
            raise ProgrammingError(f"{url} is a file; to start from the URLs in it, write --seeds {url}")
    return [*arguments.urls, *(read_seeds(arguments.seeds) if arguments.seeds else ())]


def run(arguments: argparse.Namespace) -> int:
    starts, began = seeds(arguments), time.monotonic()
    options = {name: getattr(arguments, name) for name in _OPTIONS}
    with connect(arguments) as web, Report(arguments) as report:
        try:
            summary = web.crawl(starts, listener=report, **options)
        except KeyboardInterrupt:
            say("Run the same command to go on.")
            raise
    has_failed = not summary.complete and not summary.waiting
    if has_failed or not report.quiet:
        _show(summary, report.tally, time.monotonic() - began, has_scores=not web.settings.as_of)
    return status.PARTIAL if has_failed else status.COMPLETE


def _show(summary: CrawlSummary, tally: Tally, seconds: float, has_scores: bool) -> None:
    say(f"The crawl {'was resumed, and ' * summary.resumed}stopped because {summary.stopped}.")
    if summary.waiting:
        say(f"{counted(summary.waiting, 'URL')} still waiting: run the same command to go on.")
    for label, counts in (("", summary.verdicts), ("skipped: ", summary.skipped)):
        for reason, number in counts.most_common():
            example = f", such as {summary.examples[reason]}" if reason in summary.examples else ""
            say(f"{number:>9,} {label}{reason}{example}")
    if summary.topical and summary.topical.pages:
        _show_findings(summary.topical, has_scores)
    say(
        f"{counted(summary.pages, 'page')}, {tally.fetched:,} fetched, {tally.reused:,} reused, "
        f"{tally.failed:,} failed, {seconds:.2f} s"
    )


def _show_findings(findings: TopicalSummary, has_scores: bool) -> None:
    say(
        f"{findings.on_topic:,} of {counted(len(findings.pages), 'page')} so far on topic ({findings.share:.0%}). "
        + ("The table `relevance` has every score; the best are:" if has_scores else "The best are:")
    )
    for page in heapq.nlargest(_BEST_SHOWN, findings.pages, key=lambda page: page.score):
        say(f"{page.score:>9.2f} {page.url}")
