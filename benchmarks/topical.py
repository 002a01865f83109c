"""How many of each topic's targets the topical crawlers find in 200 pages, on Wikipedia for Schools.

python -m benchmarks.topical WEBS REPLAY [--parts PART ...] [--model MODEL] [--store FILE] [--plot FILE]
"""

import argparse
import gzip
import html
import json
import os
import random
import re
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

import squeal
from benchmarks.common import SQUEAL, command, show
from benchmarks.moved import replaying
from squeal.crawl.topical.strategies import STRATEGIES
from squeal.urls import normalize

PAGES = 200
PARTS = ("live", "strategies", "reseeded", "halves", "categories", "mdn")


def requested(topic, proxy, log, db, *options):
    """By the server's own account."""
    before = len(log.read_text().splitlines())
    settings = ("--db", db, "--proxy", proxy, "--delay", 0, "--max-pages", PAGES)
    command(SQUEAL, "crawl", *topic["seeds"], "--topic", topic["topic"], *settings, *options)()
    urls = [normalize(line.split()[2]) for line in log.read_text().splitlines()[before:]]
    return [url for url in urls if not url.endswith("/robots.txt")]


def live(topics, proxy, log, folder, goal):
    recalls = []
    for number, topic in enumerate(topics):
        targets = set(map(normalize, topic["targets"]))
        first = requested(topic, proxy, log, folder / f"{number}.db")[:PAGES]
        recalls.append(len(targets.intersection(first)) / len(targets))
    show("default, an empty store for each topic: recall", f"{statistics.mean(recalls):.3f}", f"at least {goal}")
    for strategy in ("default", "infospiders"):
        orders = []
        for per_host in (1, 8):
            db = folder / f"{strategy}-{per_host}.db"
            requested(topics[0], proxy, log, db, "--strategy", strategy, "--random-seed", 1, "--per-host", per_host)
            with squeal.connect(db) as web:
                orders.append(web.execute("SELECT url, score FROM relevance ORDER BY position").fetchall())
        show(f"{strategy}: the same with 1 and 8 requests at once", str(orders[0] == orders[1]), "True")


def compare(web, heading, topics, strategies=("best-first", "default"), plot=None):
    print(f"\n{heading} ({len(topics)})")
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


def other_categories(webs, topics, chance):
    """The categories of about the topics' size that are not among them."""
    known = {topic["topic"] for topic in topics}
    named = [(row["category"].split(".")[-1].replace("_", " "), row["urls"]) for row in rows(webs, "wiki.categories")]
    return [drawn(name, urls, chance) for name, urls in named if name not in known and 20 <= len(urls) <= 125]


def mdn_areas(webs, chance):
    """Forty folders of MDN, each named by its own page's title. Those at even places were tuned on."""
    records = gzip.decompress((webs / "mdn-new.warc.gz").read_bytes()).decode()
    found = re.findall(r"WARC-Target-URI: (\S+).*?<title>(.*?)</title>", records, re.DOTALL)
    titles = {normalize(url): html.unescape(title) for url, title in found}
    members = defaultdict(list)
    for url in titles:
        steps = url.split("/")
        for depth in range(6, len(steps) + 1):
            members["/".join(steps[:depth])].append(url)
    areas = sorted(url for url in titles if 25 < len(members[url]) <= 151)
    chance.shuffle(areas)
    return [drawn(titles[url], members[url], chance) for url in areas[:40]]


def drawn(words, urls, chance):
    seeds = chance.sample(urls, 3)
    return {"topic": words, "seeds": seeds, "targets": [url for url in urls if url not in seeds]}


def rows(webs, name):
    return [json.loads(line) for line in (webs / f"{name}.jsonl").read_text().splitlines()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("webs", type=Path)
    parser.add_argument("replay", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS[:3])
    parser.add_argument("--model", default="none", help="an embedding model that is downloaded, or its folder")
    parser.add_argument("--store", type=Path, help="keeps the studies' pages and vectors for another run")
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    os.environ["SQUEAL_MODEL"] = arguments.model
    webs, parts, topics = arguments.webs, arguments.parts, rows(arguments.webs, "wiki.topics")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        log = folder / "requests.txt"
        warcs = [webs / "wiki.warc.gz"] + [webs / "mdn-new.warc.gz"] * ("mdn" in parts)
        with replaying(arguments.replay, warcs, log) as proxy:
            if "live" in parts:
                live(topics, proxy, log, folder, goal=0.69 if arguments.model == "none" else 0.72)
            with squeal.connect(arguments.store or folder / "study.db", proxy=proxy, delay=0) as web:
                if "strategies" in parts:
                    compare(web, "all topics", topics, [*STRATEGIES, "best-first:1"], arguments.plot)
                if "reseeded" in parts:
                    chance = random.Random(0)
                    compare(web, "other seeds", [reseeded(topic, chance) for topic in topics])
                if "halves" in parts:
                    compare(web, "the topics that were tuned on", topics[::2], ["default"])
                    compare(web, "the other topics", topics[1::2], ["default"])
                if "categories" in parts:
                    compare(web, "other categories", other_categories(webs, topics, random.Random(0)))
                if "mdn" in parts:
                    compare(web, "areas of MDN", mdn_areas(webs, random.Random(5))[1::2])


if __name__ == "__main__":
    main()
