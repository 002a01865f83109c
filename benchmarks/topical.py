"""How many of each topic's targets the topical crawlers find in 200 pages, on Wikipedia for Schools.

python -m benchmarks.topical WEBS REPLAY [--parts PART ...] [--plot FILE]
"""

import argparse
import json
import random
import statistics
import tempfile
from pathlib import Path

import squeal
from benchmarks.common import SQUEAL, command, show
from benchmarks.moved import replaying
from squeal.crawl.topical.strategies import STRATEGIES
from squeal.urls import normalize

PAGES = 200
PARTS = ("live", "strategies", "reseeded")


def requested(topic, proxy, log, db, *options):
    """By the server's own account."""
    before = len(log.read_text().splitlines())
    settings = ("--db", db, "--proxy", proxy, "--delay", 0, "--max-pages", PAGES)
    command(SQUEAL, "crawl", *topic["seeds"], "--topic", topic["topic"], *settings, *options)()
    urls = [normalize(line.split()[2]) for line in log.read_text().splitlines()[before:]]
    return [url for url in urls if not url.endswith("/robots.txt")]


def live(topics, proxy, log, folder):
    recalls = []
    for number, topic in enumerate(topics):
        targets = set(map(normalize, topic["targets"]))
        first = requested(topic, proxy, log, folder / f"{number}.db")[:PAGES]
        recalls.append(len(targets.intersection(first)) / len(targets))
    show("default, an empty store for each topic: recall", f"{statistics.mean(recalls):.3f}", "at least 0.63")
    for strategy in ("default", "infospiders"):
        orders = []
        for per_host in (1, 8):
            db = folder / f"{strategy}-{per_host}.db"
            requested(topics[0], proxy, log, db, "--strategy", strategy, "--random-seed", 1, "--per-host", per_host)
            with squeal.connect(db) as web:
                orders.append(web.execute("SELECT url, score FROM relevance ORDER BY position").fetchall())
        show(f"{strategy}: the same with 1 and 8 requests at once", str(orders[0] == orders[1]), "True")


def compare(web, topics, strategies, plot=None):
    print("| strategy | recall at 100 | recall at 200 | precision | similarity | CPU, ms a page |")
    points = web.study_crawlers(topics, strategies, max_pages=PAGES, step=100, plot=plot)
    for half, end in zip(points[::2], points[1::2], strict=True):
        print(
            f"| `{end.strategy}` | {half.recall:.3f} | {end.recall:.3f} ± {end.recall_error:.3f} "
            f"| {end.precision:.3f} | {end.similarity:.3f} | {end.cpu_ms_per_page:.1f} |",
            flush=True,
        )


def reseeded(topic, chance):
    """Three of the targets become the seeds, and the seeds become targets."""
    return topic | {"seeds": chance.sample(topic["targets"], 3), "targets": topic["seeds"] + topic["targets"]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("webs", type=Path)
    parser.add_argument("replay", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    topics = [json.loads(line) for line in (arguments.webs / "wiki.topics.jsonl").read_text().splitlines()]
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        log = folder / "requests.txt"
        with replaying(arguments.replay, [arguments.webs / "wiki.warc.gz"], log) as proxy:
            if "live" in arguments.parts:
                live(topics, proxy, log, folder)
            with squeal.connect(folder / "study.db", proxy=proxy, delay=0) as web:
                if "strategies" in arguments.parts:
                    compare(web, topics, [*STRATEGIES, "best-first:1"], arguments.plot)
                if "reseeded" in arguments.parts:
                    chance = random.Random(0)
                    compare(web, [reseeded(topic, chance) for topic in topics], ["best-first", "default"])


if __name__ == "__main__":
    main()
