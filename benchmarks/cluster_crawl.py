"""A crawl on Spark that is bound by latency, with one executor and with two.

python -m benchmarks.cluster_crawl [--hosts N] [--pages N] [--latency SECONDS] [--concurrency N]

An executor has one core, so it runs one task, and a task has `concurrency` requests in flight. That and the latency
bound the crawl: the floor is requests * latency / (executors * concurrency). Each host keeps the default delay.
Start-up lasts until the seeds are stored, since the first round loads Spark's classes and starts its Python workers.
"""

import argparse
import multiprocessing
import statistics
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import generated_web, show
from squeal import cluster
from squeal.net.pace import delay_for


class Times(NamedTuple):
    began: float
    started: float  # when the seeds were stored
    ended: float
    rounds: int  # after that


def crawl(folder, proxy, executors, options):
    seeds = [f"http://h{host}.test/0" for host in range(options.hosts)]
    settings = {"db": folder / "own.db", "proxy": proxy, "concurrency": options.concurrency}
    conf = {"spark.default.parallelism": str(executors)}  # Spark's own default is never below two
    began = time.monotonic()
    with cluster.connect(folder / "lake", f"local-cluster[{executors},1,1024]", conf, **settings) as lake:
        lake.crawl(seeds, max_pages=len(seeds))
        started = time.monotonic()
        done = lake.crawl(seeds)
        ended = time.monotonic()
    assert (len(seeds) + done.pages, done.waiting) == (options.hosts * options.pages, 0), done
    return Times(began, started, ended, done.rounds)


def measure(executors, options):
    """Crawl in a new process, so that neither run finds Java warm, and show what the server saw."""
    shape = ("--hosts", options.hosts, "--pages", options.pages, "--links", 15, "--latency", options.latency)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with (
            generated_web(*shape, "--log", folder / "log") as proxy,
            ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process,
        ):
            times = process.submit(crawl, folder, proxy, executors, options).result()
        log = [line.split() for line in (folder / "log").read_text().splitlines()]
    assert len(log) == len({(host, path) for _, host, path in log}) == options.hosts * (options.pages + 1)

    by_host = defaultdict(list)
    for at, host, _ in log:
        by_host[host].append(float(at))
    shortest = min(b - a for moments in by_host.values() for a, b in pairwise(moments))
    moments = [float(at) for at, _, _ in log]
    later = sum(at > times.started for at in moments)
    # The longest silences are those between rounds. The first of them has the end of start-up, and is left out.
    silences = sorted(b - a - options.latency for a, b in pairwise(moments[-later:]))[later - times.rounds :]

    print(f"{executors} executor{'s' * (executors > 1)}")
    show("    start-up", f"{times.started - times.began:.1f} s")
    floor = later * options.latency / (executors * options.concurrency)
    rest = f"    then {later:,} pages in {times.rounds} rounds"
    show(rest, f"{times.ended - times.started:.1f} s", f"floor {floor:.1f} s")
    if silences:
        show("    fixed cost of a round: from its last response to the next", f"{statistics.median(silences):.1f} s")
    show("    shortest gap between requests at any host", f"{shortest:.3f} s", f"delay {delay_for(None, False)} s")
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"hosts": 64, "pages": 24, "latency": 0.5, "concurrency": 8}.items():
        parser.add_argument(f"--{name}", type=type(default), default=default)
    options = parser.parse_args()
    one, two = measure(1, options), measure(2, options)
    aside = (one.ended - one.started) / (two.ended - two.started)
    show("from one executor to two, start-up aside", f"{aside:.2f} times as fast", "goal 1.7")
    show("    with start-up", f"{(one.ended - one.began) / (two.ended - two.began):.2f} times as fast")


if __name__ == "__main__":
    main()
