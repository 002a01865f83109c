"""Crawl a generated web of many hosts: speed and memory at two sizes, a slow host, and the spacing of requests."""

import argparse
import itertools
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from benchmarks.common import SQUEAL, generated_web, show

LIKE_THE_JAVADOC = ("--links", 107, "--size", 26_000)
SMALL = ("--links", 21, "--size", 2000)  # with fewer links none is to a random host, and the hosts form one chain


def memory_of(pid):
    """Resident bytes of a process and its children, on Linux."""
    with suppress(OSError):
        tasks = Path(f"/proc/{pid}/task").iterdir()
        children = [child for task in tasks for child in (task / "children").read_text().split()]
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * 4096 + sum(map(memory_of, children))
    return 0


def crawl(web_options, delay):
    """Seconds, peak memory, and for each host the times of its requests."""
    with tempfile.TemporaryDirectory() as folder:
        with generated_web(*web_options, "--log", f"{folder}/log") as proxy:
            options = ["--proxy", proxy, "--delay", str(delay), "--db", f"{folder}/web.db", "--quiet"]
            command = [SQUEAL, "crawl", "h1.test/0", "--scope", "any", "--max-pages", "2000000", *options]
            began, peak = time.perf_counter(), 0
            with subprocess.Popen(command) as process:
                while process.poll() is None:
                    peak = max(peak, memory_of(process.pid))
                    time.sleep(0.1)
            taken = time.perf_counter() - began
            assert process.returncode == 0
        times = defaultdict(list)
        for moment, host, *_ in map(str.split, Path(folder, "log").read_text().splitlines()):
            times[int(host)].append(float(moment))
    return taken, peak, times


def growth(kind_of_page, host_counts):
    """Show the speed at each size, and the first's beside the last's. A host has 101 pages."""
    rates = []
    for hosts in host_counts:
        taken, peak, times = crawl(["--hosts", hosts, "--pages", 101, *kind_of_page], delay=0)
        assert all(len(requests) > 101 for requests in times.values()) and len(times) == hosts
        rates.append(hosts * 101 / taken)
        show(f"{hosts * 101:,} pages on {hosts:,} hosts", f"{rates[-1]:,.0f} pages/s", f"{peak / 1e6:.0f} MB at most")
    show("slowdown", f"{statistics.median(rates[:-1]) / rates[-1]:.2f} x")


def politeness():
    spans = []
    for slow in (0, 2):
        _, _, times = crawl(["--hosts", 100, "--pages", 20, "--slow", slow], delay=0.25)
        others = [moment for host, requests in times.items() if host for moment in requests]
        spans.append(sorted(others)[len(others) * 99 // 100] - min(others))
        gap = min(later - earlier for requests in times.values() for earlier, later in itertools.pairwise(requests))
        show(f"delay 0.25 s, one host taking {slow} s: the shortest gap at a host", f"{gap:.3f} s")
    show("time for 99% of the other hosts' pages, with the slow one", f"{spans[1] / spans[0]:.2f} x")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--million", action="store_true", help="only compare a million small pages with 10,000")
    if parser.parse_args().million:
        growth(SMALL, [100, 100, 100, 10_000])
    else:
        growth(LIKE_THE_JAVADOC, [100, 1000])
        politeness()


if __name__ == "__main__":
    main()
