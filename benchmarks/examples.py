"""How often a view that was learned from one page is right on another page of the same site.

    python -m benchmarks.examples FOLDER [--misses]

FOLDER holds examples.warc.gz and examples.jsonl, whose lines come in pairs, the example and then the page to read:
{"url": ..., "fields": {"title": "...", "steps": ["...", "..."]}}. A hash sets a quarter of the sites apart. Their
misses are not listed, so they show whether a change holds on sites that nobody looked at.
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

GROUPS = ("sites whose misses are listed", "other sites")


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
    marks = {group: Counter() for group in GROUPS}
    with tempfile.TemporaryDirectory() as scratch, squeal.connect(Path(scratch) / "web.db", offline=True) as web:
        web.import_archive(arguments.folder / "examples.warc.gz")
        for example, asked in zip(keys[::2], keys[1::2], strict=True):
            group = GROUPS[zlib.crc32(urls.host(asked["url"]).encode()) % 4 == 3]
            for field, wanted, got in answers(web, example, asked):
                mark = "right" if squeezed(got) == squeezed(wanted) else "wrong" if got else "null"
                marks[group][mark] += 1
                if arguments.misses and mark != "right" and group == GROUPS[0]:
                    print(f"{mark} {asked['url']} {field}: {got!r:.80}, not {wanted!r:.80}")
    for group, counts in {**marks, "all": sum(marks.values(), Counter())}.items():
        shares = (f"{counts[mark] / counts.total():.3f}" for mark in ("right", "wrong"))
        show(f"right, wrong: {group} ({counts.total()} fields)", ", ".join(shares))


if __name__ == "__main__":
    main()
