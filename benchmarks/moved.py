"""How many moved pages are found, and how many answers are right, on two versions of MDN and of a small guide.

python -m benchmarks.moved WEBS REPLAY [--stores FOLDER] [--no-sitemap] [--parts PART ...]
"""

import argparse
import gzip
import json
import random
import shutil
import socket
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
from scipy.optimize import minimize

import squeal
from benchmarks.common import SQUEAL, command, show
from squeal.apps.moved import METHODS
from squeal.apps.moved.evidence import SiteEvidence
from squeal.mining.move_verdicts import WEIGHTS, terms
from squeal.urls import normalize

DEAD = "old_url IN (SELECT value FROM json_each(?))"
FIGURES = "moved, merged, precision, gone answered, right at 0.9 or more"


class Row(NamedTuple):
    url: str
    confidence: float
    sure: bool = True
    fragment: str | None = None


@contextmanager
def replaying(replay, warcs, log):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([replay, *warcs, "--port", str(port), "--log", log], stdout=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def no_sitemap(folder):
    """An archive whose one record takes the sitemap's place."""
    reply = "HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n"
    head = f"WARC-Type: response\r\nWARC-Target-URI: http://mdn.test/sitemap.xml\r\nContent-Length: {len(reply)}"
    path = folder / "no-sitemap.warc.gz"
    path.write_bytes(gzip.compress(f"WARC/1.0\r\n{head}\r\n\r\n{reply}\r\n\r\n".encode()))
    return path


def cases_of(webs, site):
    cases = [json.loads(line) for line in (webs / f"{site}.moves.jsonl").read_text().splitlines()]
    return [case | {"dead": normalize(case["dead"]), "new": case["new"] and normalize(case["new"])} for case in cases]


def build(webs, site, stores, proxy):
    old, crawled, seeds = stores / "old.db", stores / "crawled.db", stores / "seeds.txt"
    command(SQUEAL, "import", "--db", old, webs / f"{site}-old.warc.gz")()
    with gzip.open(webs / f"{site}-new.warc.gz") as warc:
        seeds.write_bytes(b"".join(line.split(b" ")[1] for line in warc if line.startswith(b"WARC-Target-URI: ")))
    shutil.copy(old, crawled)
    options = ("--proxy", proxy, "--delay", 0, "--per-host", 16, "--depth", 0, "--max-pages", 20_000)
    command(SQUEAL, "crawl", "--db", crawled, "--seeds", seeds, *options)()


def ask(store, proxy, cases, method=None):
    """The rows for each dead URL, best first, from a fresh copy of the store."""
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copy(store, folder)
        with squeal.connect(copy, proxy=proxy, delay=0, per_host=16, max_fetches=50_000) as web:
            sql = f"SELECT old_url, url, confidence, sure, fragment FROM successor WHERE {DEAD} ORDER BY rank"
            if method:
                sql = f"SELECT old_url, url, confidence FROM moved WHERE {DEAD} AND method = '{method}'"
            rows = web.execute(sql, [json.dumps([case["dead"] for case in cases])]).fetchall()
    found = {}
    for old_url, *row in rows:
        found.setdefault(old_url, []).append(Row(*row))
    return found


def share(marks):
    return f"{sum(marks) / len(marks):.3f}" if marks else "-"


def answers_in(found):
    return {old_url: rows[0] for old_url, rows in found.items() if rows[0].sure}


def is_right(case, answers):
    return case["dead"] in answers and answers[case["dead"]].url == case["new"]


def score(name, cases, found):
    answers = answers_in(found)
    answered = [case for case in cases if case["dead"] in answers]
    sure = [is_right(case, answers) for case in answered if answers[case["dead"]].confidence >= 0.9]
    figures = (
        *(share([is_right(case, answers) for case in cases if case["kind"] == kind]) for kind in ("moved", "merged")),
        share([is_right(case, answers) for case in answered]),
        share([case["dead"] in answers for case in cases if case["kind"] == "gone"]),
        f"{share(sure)} of {len(sure)}",
    )
    show(name, "  ".join(figures))


def count(name, cases, found):
    """The figures as counts, for a small site, and how often a guess is right where there is no answer."""
    answers = answers_in(found)
    right = Counter(case["kind"] for case in cases if is_right(case, answers))
    kinds = Counter(case["kind"] for case in cases)
    missed = [case for case in cases if case["new"] and case["dead"] not in answers]
    guessed = sum(case["new"] in [row.url for row in found.get(case["dead"], ())] for case in missed)
    findable = {case["kind"] for case in cases if case["new"]}
    wrong = sum(case["dead"] in answers for case in cases) - right.total()
    figures = [f"{kind} {right[kind]}/{kinds[kind]}" for kind in kinds if kind in findable]
    show(name, ", ".join([*figures, f"wrong {wrong}", f"guessed {guessed}/{len(missed)}"]))


def fit(store, proxy, cases):
    """Print the weights of the evidence that make the even cases likeliest. None may be negative."""
    evidence, on_candidates = {}, SiteEvidence.on_candidates

    def record(site, dead):
        evidence.update((one.url, rows) for one, rows in on_candidates(site, dead))
        return ()

    with mock.patch.object(SiteEvidence, "on_candidates", record):
        ask(store, proxy, cases)
    choices = []
    for case in cases[::2]:
        listed = evidence.get(case["dead"], {})
        rows = [[*terms(row).values(), 0] for row in listed.values()] + [[0] * len(WEIGHTS) + [1]]  # the last is "none"
        right = next((n for n, url in enumerate(listed) if url == case["new"]), -1)
        choices.append((np.array(rows, float), right))

    def loss(weights):
        surprise = sum(np.logaddexp.reduce(rows @ weights) - rows[right] @ weights for rows, right in choices)
        return surprise + 0.05 * weights[:-1] @ weights[:-1]

    names = [*WEIGHTS, "none"]
    weights = minimize(loss, np.ones(len(names)), bounds=[(0, None)] * len(names)).x
    print(", ".join(f"{name}={weight:.1f}" for name, weight in zip(names, weights, strict=True)))


def guide(webs, replay):
    cases = cases_of(webs, "guide")
    with tempfile.TemporaryDirectory() as scratch:
        stores = Path(scratch)
        with replaying(replay, [webs / "guide-new.warc.gz"], stores / "requests.txt") as proxy:
            build(webs, "guide", stores, proxy)
            for name, store in ("crawled", stores / "crawled.db"), ("not crawled", stores / "old.db"):
                count(f"guide, {name}", cases, ask(store, proxy, cases))
                alone = {url: rows for case in cases for url, rows in ask(store, proxy, [case]).items()}
                count("  one URL at a time", cases, alone)


def one_at_a_time(name, store, proxy, log, cases):
    log.write_text("")
    sample, answers = random.Random(0).sample(cases, 100), {}
    for case in sample:
        answers |= ask(store, proxy, [case])
    score(name, sample, answers)
    show("  requests for each", f"{len(log.read_text().splitlines()) / len(sample):.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("webs", type=Path)
    parser.add_argument("replay", type=Path)
    parser.add_argument("--stores", type=Path, help="keep the stores here, and use them again within a day")
    parts = ["guide", "crawled", "alone", "uncrawled", "uncrawled-moved"]
    parser.add_argument("--parts", nargs="+", choices=[*parts, "fit"], default=parts)
    parser.add_argument("--no-sitemap", action="store_true", help="make the site's sitemap answer 404")
    arguments = parser.parse_args()
    if "guide" in arguments.parts:
        guide(arguments.webs, arguments.replay)
    if arguments.parts == ["guide"]:
        return
    cases = cases_of(arguments.webs, "mdn")

    with tempfile.TemporaryDirectory() as scratch:
        stores, log = arguments.stores or Path(scratch), Path(scratch, "requests.txt")
        warcs = [arguments.webs / "mdn-new.warc.gz", *([no_sitemap(Path(scratch))] if arguments.no_sitemap else [])]
        with replaying(arguments.replay, warcs, log) as proxy:
            if not (stores / "crawled.db").exists():
                build(arguments.webs, "mdn", stores, proxy)
            if "fit" in arguments.parts:
                fit(stores / "crawled.db", proxy, cases)
            show("", FIGURES)
            if "crawled" in arguments.parts:
                began = time.perf_counter()
                answers = ask(stores / "crawled.db", proxy, cases)
                score(f"crawled, {len(cases):,} URLs in {time.perf_counter() - began:.0f} s", cases, answers)
                score("  even cases, on which the rules were chosen", cases[::2], answers)
                score("  odd cases", cases[1::2], answers)
                count("  in numbers", cases, answers)
            for method in METHODS if "alone" in arguments.parts else ():
                score(f"crawled, {method} alone", cases, ask(stores / "crawled.db", proxy, cases, method))
            if "uncrawled" in arguments.parts:
                one_at_a_time("not crawled, 100 cases", stores / "old.db", proxy, log, cases)
            if "uncrawled-moved" in arguments.parts:
                moved = [case for case in cases if case["kind"] == "moved"]
                one_at_a_time("not crawled, 100 moved pages", stores / "old.db", proxy, log, moved)


if __name__ == "__main__":
    main()
