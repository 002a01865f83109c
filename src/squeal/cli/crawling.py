"""Presenters for `crawl` and `store`."""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from squeal.cli.command import Run, command
from squeal.cli.terminal import COMPLETE, PARTIAL, say
from squeal.connection import Connection
from squeal.connection.operation import Arg
from squeal.errors import ProgrammingError
from squeal.wording import counted

if TYPE_CHECKING:
    from squeal.crawl.summary import CrawlSummary, TopicalSummary
    from squeal.store.housekeeping import Removed

Urls = Annotated[Sequence[str], Arg("where to start", "URL", positional=True)]
SeedFile = Annotated[Path | None, Arg("more of them: a list, a table with a column of URLs, or a sitemap")]
_Sites = Annotated[list[str], Arg("a host with its subdomains, or the URLs under a URL", "SITE")]

_BEST_SHOWN = 5


@command(Connection.crawl)
def crawl(run: Run, urls: Urls = (), seeds: SeedFile = None) -> int:
    starts = read_starts(urls, seeds)
    try:
        summary = run.call(run.web.crawl, seeds=starts)
    except KeyboardInterrupt:
        say("Run the same command to go on.")
        raise
    has_failed = not summary.complete and not summary.waiting
    if has_failed or not run.report.quiet:
        _show(summary, has_scores=not run.web.settings.as_of)
        say(f"{counted(summary.pages, 'page')}, {run.report.page_counts}, {run.report.elapsed}")
    if run.web.settings.require_ok and not has_failed:
        return run.report.exit_status
    return PARTIAL if has_failed else COMPLETE


@command(Connection.info)
def info(run: Run) -> None:
    facts = asdict(run.web.info()) | {"path": str(run.web.settings.store_path)}
    run.report.table(list(facts), [tuple(facts.values())])


@command(Connection.prune)
def prune(run: Run) -> None:
    _say_removed(run.call(run.web.prune))


@command()
def forget(run: Run, sites: _Sites) -> None:
    """Drop a site."""
    for site in sites:
        _say_removed(run.call(run.web.forget, site=site))


def read_starts(urls: Sequence[str], seed_file: Path | None) -> list[str]:
    from squeal.formats.seeds import read_seeds

    for url in urls:
        if url.endswith((".txt", ".csv", ".tsv", ".xlsx")) and Path(url).is_file():
            raise ProgrammingError(f"{url} is a file; to start from the URLs in it, write --seeds {url}")
    return [*urls, *(read_seeds(seed_file) if seed_file else ())]


def say_waiting(number: int) -> None:
    if number:
        say(f"{counted(number, 'URL')} still waiting: run the same command to go on.")


def _show(summary: CrawlSummary, has_scores: bool) -> None:
    say(f"The crawl {'was resumed, and ' * summary.resumed}stopped because {summary.stopped}.")
    say_waiting(summary.waiting)
    for label, counts in (("", summary.verdicts), ("skipped: ", summary.skipped)):
        for reason, number in counts.most_common():
            example = f", such as {summary.examples[reason]}" if reason in summary.examples else ""
            say(f"{number:>9,} {label}{reason}{example}")
    if summary.topical and summary.topical.pages:
        _show_findings(summary.topical, has_scores)


def _show_findings(findings: TopicalSummary, has_scores: bool) -> None:
    say(
        f"{findings.on_topic:,} of {counted(len(findings.pages), 'page')} so far on topic ({findings.share:.0%}). "
        + ("The table `relevance` has every score; the best are:" if has_scores else "The best are:")
    )
    for page in heapq.nlargest(_BEST_SHOWN, findings.pages, key=lambda page: page.score):
        say(f"{page.score:>9.2f} {page.url}")


def _say_removed(removed: Removed) -> None:
    pages, versions = counted(removed.pages, "page"), counted(removed.versions, "version")
    say(f"{pages} and {versions} dropped, {removed.bytes_freed / 1e6:,.1f} MB freed")
