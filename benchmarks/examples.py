"""How often a view that was learned from one page is right on another page of the same site.

    python -m benchmarks.examples FOLDER [--misses]

FOLDER holds examples.warc.gz and examples.jsonl, whose lines come in pairs, the example and then the page to read:
{"url": ..., "fields": {"title": "...", "steps": ["...", "..."]}}. A hash splits the sites in two. Only the misses of
the first half are listed, so that the second shows whether a change holds on sites that nobody looked at.
"""

import argparse
import json
import logging
import tempfile
import zlib
from collections import Counter
from pathlib import Path

import squeal
from benchmarks.common import show
from squeal import urls

HALVES = ("sites whose misses are listed", "other sites")


def squeezed(value):
    return [*map(squeezed, value)] if isinstance(value, list) else "".join((value or "").split())


def answers(web, example, asked):
    web.learn("learned", [{"url": example["url"], **example["fields"]}], partial=True)
    cursor = web.execute("SELECT * FROM learned WHERE url = ?", [asked["url"]])
    row = dict(zip((column[0] for column in cursor.description), cursor.fetchone(), strict=True))
    for field, wanted in asked["fields"].items():
        got = row.get(field)
        yield field, wanted, json.loads(got) if got and isinstance(wanted, list) else got


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--misses", action="store_true")
    arguments = parser.parse_args()
    logging.getLogger("squeal").setLevel(logging.ERROR)
    keys = [json.loads(line) for line in (arguments.folder / "examples.jsonl").read_text("utf-8").splitlines()]
    marks = {half: Counter() for half in HALVES}
    with tempfile.TemporaryDirectory() as scratch, squeal.connect(Path(scratch) / "web.db", offline=True) as web:
        web.import_archive(arguments.folder / "examples.warc.gz")
        for example, asked in zip(keys[::2], keys[1::2], strict=True):
            half = HALVES[zlib.crc32(urls.host(asked["url"]).encode()) % 2]
            for field, wanted, got in answers(web, example, asked):
                mark = "right" if squeezed(got) == squeezed(wanted) else "wrong" if got else "null"
                marks[half][mark] += 1
                if arguments.misses and mark != "right" and half == HALVES[0]:
                    print(f"{mark} {asked['url']} {field}: {got!r:.80}, not {wanted!r:.80}")
    for half, counts in {**marks, "all": sum(marks.values(), Counter())}.items():
        shares = (f"{counts[mark] / counts.total():.3f}" for mark in ("right", "wrong"))
        show(f"right, wrong: {half} ({counts.total()} fields)", ", ".join(shares))


if __name__ == "__main__":
    main()
