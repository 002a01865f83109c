"""How often `article` has the right title, author and date, and how often it gives one that the page lacks.

    python -m benchmarks.bylines FOLDER [--misses]

FOLDER holds articles.warc.gz and articles.jsonl, whose lines have `url`, `title`, `author` and `published`.
The sites are split in two by a hash. Only the first half's misses are listed, so that the second stays unseen.
"""

import argparse
import re
import statistics
import time
import zlib
from collections import defaultdict
from pathlib import Path

from benchmarks.common import show
from benchmarks.train_articles import read_pages
from squeal import urls
from squeal.document.html import HtmlDocument

FIELDS = ("title", "author", "published")


def words(field, value):
    text = str(value or "")
    return re.findall(r"\w+", text[:10] if field == "published" else text.lower())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    marks, times = defaultdict(list), []
    for page in read_pages(options.folder):
        document = HtmlDocument.from_response(page["url"], page["body"], "UTF-8")
        site = urls.site(document.facts.canonical_url or document.url) or ""
        half = "unseen" if zlib.crc32(site.encode()) % 2 else "tuned"
        article = document.article  # parses the page, which is not timed
        began = time.process_time()
        answers = {field: getattr(article, field) for field in FIELDS}
        times.append(time.process_time() - began)
        for field, answer in answers.items():
            wanted = page[field]
            is_right = words(field, answer) == words(field, wanted)
            if wanted:
                marks[field, "right", half].append(is_right)
                marks[field, "wrong", half].append(bool(answer) and not is_right)
            else:
                marks[field, "given where the key has none", half].append(bool(answer))
            if options.misses and half == "tuned" and not is_right:
                print(document.url, field, repr(wanted), "but got", repr(answer))
    for (field, measure, half), values in sorted(marks.items()):
        show(f"{field}: {measure}, {half} sites", f"{statistics.mean(values):.3f} of {len(values)}")
    show("median time for the three, after parsing", f"{statistics.median(times) * 1000:.2f} ms")


if __name__ == "__main__":
    main()
