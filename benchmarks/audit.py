"""Crawl Debian's openjdk-17-doc from nginx, then audit the stored copy. Nothing but that server is asked."""

import argparse
import resource
import statistics
import tempfile
from pathlib import Path

from benchmarks.common import SQUEAL, command, seconds, show
from benchmarks.crawl import SITE
from tests.nginx import serving


def processor_seconds():
    """Those of the commands that have ended, with their workers."""
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def costs(action):
    before = processor_seconds()
    return seconds(action), processor_seconds() - before


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    runs = {}
    with serving(SITE, log=False) as nginx:
        for _ in range(parser.parse_args().runs):
            with tempfile.TemporaryDirectory() as folder:
                site = [f"{nginx.url}/index.html", "--db", Path(folder, "web.db"), "--per-host", 32]
                audit = [SQUEAL, "audit", *site, "--fail-on", "never", "--report", Path(folder, "audit.html")]
                for label, action in (
                    ("crawl", command(SQUEAL, "crawl", *site)),
                    ("audit --offline", command(*audit, "--offline")),
                    ("audit --no-external, revalidating every page", command(*audit, "--no-external")),
                ):
                    runs.setdefault(label, []).append(costs(action))
    medians = {label: [statistics.median(column) for column in zip(*each, strict=True)] for label, each in runs.items()}
    for label, (clock, processor) in medians.items():
        ratios = f"{clock / medians['crawl'][0]:.2f} x and {processor / medians['crawl'][1]:.2f} x the crawl"
        show(label, f"{clock:.1f} s, {processor:.1f} s of CPU", ratios)


if __name__ == "__main__":
    main()
