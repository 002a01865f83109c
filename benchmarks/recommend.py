"""The precision of recommendations, cycle by cycle, for simulated users of an encyclopedia.

python -m benchmarks.recommend WEBS [--users N] [--db STORE]

A user has one folder of five pages from a topic, adds the recommendations that are in the topic, and deletes the rest.
Without learning, the same user gives no feedback. A place that a method leaves empty counts as a miss; the last
figure is the precision of the filled ones.
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

import squeal
from benchmarks.common import SQUEAL, command, show
from squeal.store import bookmarks
from squeal.store.database import Store
from squeal.urls import normalize

CYCLES = 3
PLACES = 10
FOLDER = 5  # pages
GOAL = 0.56


def users(webs, each):
    """(bookmarks, the pages that they want)"""
    for line in (webs / "wiki.topics.jsonl").read_text().splitlines():
        topic = json.loads(line)
        wanted = sorted(set(map(normalize, topic["seeds"] + topic["targets"])))
        for n in range(each):
            chosen = random.Random(f"{topic['topic']} {n}").sample(wanted, FOLDER)
            yield [bookmarks.Bookmark(url, folder=(topic["topic"],)) for url in chosen], set(wanted)


def simulate(web, store, everyone, method, learns):
    """By method, the precision of each cycle for each user, and the pages given; and the seconds of each cycle."""
    precisions, given, times = defaultdict(lambda: [[] for _ in range(CYCLES)]), Counter(), []
    for n, (folder, wanted) in enumerate(everyone):
        owner = f"{method} {learns} {n} {time.time_ns()}"
        bookmarks.add(store, owner, folder)
        for cycle in range(CYCLES):
            began = time.perf_counter()
            found = web.recommend(method, owner=owner)
            times.append(time.perf_counter() - began)
            given.update(one.method for one in found)
            for name in [method] if method else ["content", "links"]:
                precisions[name][cycle].append(sum(one.url in wanted for one in found if one.method == name) / PLACES)
            for one in found if learns else ():
                web.rate_recommendation(one.url, "add" if one.url in wanted else "delete", owner=owner)
    return precisions, given, times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("webs", type=Path)
    parser.add_argument("--users", type=int, default=1, help="for each topic")
    parser.add_argument("--db", type=Path, help="a scratch store that holds the wiki already; the users stay in it")
    arguments = parser.parse_args()
    everyone = list(users(arguments.webs, arguments.users))
    with tempfile.TemporaryDirectory() as folder:
        db = arguments.db or Path(folder, "web.db")
        if not arguments.db:
            command(SQUEAL, "import", "--db", db, arguments.webs / "wiki.warc.gz")()
        with squeal.connect(db, offline=True) as web, closing(Store(db)) as store:
            show(f"{len(everyone)} users", "each cycle; mean; filled")
            for method in ("content", "links", None):
                for learns in (True, False):
                    precisions, given, times = simulate(web, store, everyone, method, learns)
                    for name, cycles in precisions.items():
                        means = list(map(statistics.fmean, cycles))
                        filled = sum(map(sum, cycles)) * PLACES / given[name]
                        show(
                            f"{name}, {'alone' if method else 'in the default'}, {'with' if learns else 'no'} learning",
                            " ".join(f"{mean:.2f}" for mean in means)
                            + f"; {statistics.fmean(means):.3f}; {filled:.3f}",
                            f"goal {GOAL}" * (name == "content" and learns),
                        )
            show("a default cycle, median", f"{statistics.median(times):.2f} s")


if __name__ == "__main__":
    main()
