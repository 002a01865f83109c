"""Score `next_page` on labelled pages, by halves of their sites, and list the misses of one half.

    python -m benchmarks.pagers FOLDER [--misses HALF]

FOLDER holds pagers.warc.gz and pagers.jsonl, whose lines are {"url": ..., "next": [the right URLs]}. Read the misses
of half 0, and leave half 1 to show whether a change holds on other sites.
"""

import argparse
import json
import tempfile
import zlib
from pathlib import Path

import squeal
from benchmarks.common import show
from squeal import urls


def answers(folder):
    with tempfile.TemporaryDirectory() as scratch, squeal.connect(Path(scratch) / "web.db", offline=True) as web:
        web.import_archive(folder / "pagers.warc.gz")
        for line in (folder / "pagers.jsonl").read_text(encoding="utf-8").splitlines():
            key = json.loads(line)
            row = web.execute("SELECT next_url FROM next_page WHERE url = ?", [key["url"]]).fetchone()
            yield key["url"], key["next"], row and row[0]


def half_of(url):
    return zlib.crc32(urls.site(url).encode()) % 2


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--misses", type=int, choices=(0, 1), metavar="HALF")
    arguments = parser.parse_args()
    results = list(answers(arguments.folder))
    for url, right, answer in results:
        if half_of(url) == arguments.misses and answer not in (right or [None]):
            print(f"{url}\n  right: {right}\n  given: {answer}")
    for name, halves in {"half 0": [0], "half 1": [1], "all": [0, 1]}.items():
        cases = [(right, answer) for url, right, answer in results if half_of(url) in halves]
        found = [answer in right for right, answer in cases if right]
        invented = [answer is not None for right, answer in cases if not right]
        show(f"{name}: next pages found", f"{sum(found)} of {len(found)}", "at least 0.90")
        show(f"{name}: last pages given a next one", f"{sum(invented)} of {len(invented)}", "at most 0.08")


if __name__ == "__main__":
    main()
