"""How many of the ten most similar pages are right, by each method, on link lists and on an encyclopedia.

python -m benchmarks.similar WEBS [--methods NAME ...]

SQUEAL_MODEL=none measures the default method without embeddings.
"""

import argparse
import json
import statistics
import tempfile
import time
from pathlib import Path

import squeal
from benchmarks.common import SQUEAL, command, medians, show
from squeal.apps.similar import METHODS
from squeal.urls import normalize

SEEDS = 3  # of each topic or section, in a row


def cases(webs, name):
    """(seed, the right answers)"""
    key = {"lists": "lists.similar.jsonl", "wiki": "wiki.topics.jsonl"}[name]
    for line in (webs / key).read_text().splitlines():
        case = json.loads(line)
        seeds = case.get("seeds") or [case["seed"]]
        right = case.get("relevant") or case["targets"] + seeds
        yield from ((seed, set(map(normalize, right))) for seed in seeds)


def measure(web, method, chosen, name):
    scores, times = [], []
    for seed, right in chosen:
        began = time.perf_counter()
        found = {page.url for page in web.similar(seed, method)}
        times.append(time.perf_counter() - began)
        scores.append(len(found & right) / (min(10, len(right)) if name == "lists" else 10))
    return scores, times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("webs", type=Path)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    arguments = parser.parse_args()
    for name, goal in (("lists", 0.23), ("wiki", "0.61, or 0.65 with a model")):
        chosen = list(cases(arguments.webs, name))
        with tempfile.TemporaryDirectory() as folder:
            db = Path(folder, "web.db")
            command(SQUEAL, "import", "--db", db, arguments.webs / f"{name}.warc.gz")()
            run = command(SQUEAL, "similar", "--offline", "--db", db, chosen[0][0])
            show(f"{name}: the first command", f"{medians([run], 1)[0]:.1f} s")
            show(f"{name}: later commands, with Python's start", f"{medians([run], 5)[0]:.2f} s")
            with squeal.connect(db, offline=True) as web:
                for method in arguments.methods:
                    scores, times = measure(web, method, chosen, name)
                    mean = statistics.fmean
                    even, odd = ([one for n, one in enumerate(scores) if n // SEEDS % 2 == half] for half in (0, 1))
                    value = f"{mean(scores):.3f} (even topics {mean(even):.3f}, odd {mean(odd):.3f})"
                    show(f"{name}: {method}, {len(scores)} seeds", value, f"goal {goal}" * (method == "default"))
                    show("    a seed: median, slowest", f"{statistics.median(times):.3f} s, {max(times[1:]):.3f} s")


if __name__ == "__main__":
    main()
