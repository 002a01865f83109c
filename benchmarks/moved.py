"""How many moved pages are found, and how many answers are right, on two versions of MDN.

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
from contextlib import contextmanager
from pathlib import Path

import squeal
from benchmarks.common import SQUEAL, command, show
from squeal.apps.moved import METHODS
from squeal.urls import normalize

ANSWERS = "SELECT old_url, url, confidence FROM moved WHERE old_url IN (SELECT value FROM json_each(?))"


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


def build(webs, stores, proxy):
    old, crawled, seeds = stores / "old.db", stores / "crawled.db", stores / "seeds.txt"
    command(SQUEAL, "import", "--db", old, webs / "mdn-old.warc.gz")()
    with gzip.open(webs / "mdn-new.warc.gz") as warc:
        seeds.write_bytes(b"".join(line.split(b" ")[1] for line in warc if line.startswith(b"WARC-Target-URI: ")))
    shutil.copy(old, crawled)
    options = ("--proxy", proxy, "--delay", 0, "--per-host", 16, "--depth", 0, "--max-pages", 20_000)
    command(SQUEAL, "crawl", "--db", crawled, "--seeds", seeds, *options)()


def ask(store, proxy, cases, method=None):
    """The answers from a fresh copy of the store."""
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copy(store, folder)
        with squeal.connect(copy, proxy=proxy, delay=0, per_host=16, max_fetches=50_000) as web:
            sql = ANSWERS + (f" AND method = '{method}'" if method else "")
            rows = web.execute(sql, [json.dumps([case["dead"] for case in cases])]).fetchall()
    return {old_url: (url, confidence) for old_url, url, confidence in rows}


def score(name, cases, answers):
    def share(marks):
        return f"{sum(marks) / len(marks):.3f}" if marks else "-"

    def is_right(case):
        return case["dead"] in answers and answers[case["dead"]][0] == normalize(case.get("new") or "")

    answered = [case for case in cases if case["dead"] in answers]
    sure = [is_right(case) for case in answered if answers[case["dead"]][1] >= 0.9]
    figures = (
        share([is_right(case) for case in cases if case["kind"] == "moved"]),
        share([is_right(case) for case in answered]),
        share([case["dead"] in answers for case in cases if case["kind"] == "gone"]),
        f"{share(sure)} of {len(sure)}",
    )
    show(name, "  ".join(figures))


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
    parts = ["crawled", "alone", "uncrawled", "uncrawled-moved"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--no-sitemap", action="store_true", help="make the site's sitemap answer 404")
    arguments = parser.parse_args()
    cases = [json.loads(line) for line in (arguments.webs / "mdn.moves.jsonl").read_text().splitlines()]
    cases = [case | {"dead": normalize(case["dead"])} for case in cases]

    with tempfile.TemporaryDirectory() as scratch:
        stores, log = arguments.stores or Path(scratch), Path(scratch, "requests.txt")
        warcs = [arguments.webs / "mdn-new.warc.gz", *([no_sitemap(Path(scratch))] if arguments.no_sitemap else [])]
        with replaying(arguments.replay, warcs, log) as proxy:
            if not (stores / "crawled.db").exists():
                build(arguments.webs, stores, proxy)
            show("", "found, precision, gone answered, right at 0.9 or more")
            if "crawled" in arguments.parts:
                began = time.perf_counter()
                answers = ask(stores / "crawled.db", proxy, cases)
                score(f"crawled, {len(cases):,} URLs in {time.perf_counter() - began:.0f} s", cases, answers)
                score("  even cases, whose errors were studied", cases[::2], answers)
                score("  odd cases", cases[1::2], answers)
            for method in METHODS if "alone" in arguments.parts else ():
                score(f"crawled, {method} alone", cases, ask(stores / "crawled.db", proxy, cases, method))
            if "uncrawled" in arguments.parts:
                one_at_a_time("not crawled, 100 cases", stores / "old.db", proxy, log, cases)
            if "uncrawled-moved" in arguments.parts:
                moved = [case for case in cases if case["kind"] == "moved"]
                one_at_a_time("not crawled, 100 moved pages", stores / "old.db", proxy, log, moved)


if __name__ == "__main__":
    main()
