"""How well `record` finds a page's main list, and how long it takes.

    python -m benchmarks.listings FOLDER [--misses]

FOLDER holds listings.warc.gz and listings.jsonl, whose lines have `url` and `records`: the text of each record without
white space. The sites are split in two by a hash. Only the first half's misses are listed.
"""

import argparse
import gzip
import json
import statistics
import time
import zlib
from collections import Counter
from copy import deepcopy
from itertools import count
from pathlib import Path

import turbohtml
from warcio.archiveiterator import ArchiveIterator

from benchmarks.common import show
from squeal.document.html import HtmlDocument

GROWTH = 10
CARDS = 2000


def timed_listing(url, body):
    """Return the processor time for parsing a page and reading its list, and that list."""
    began = time.process_time()
    listing = HtmlDocument(url, body, "UTF-8").listing()
    return time.process_time() - began, listing


def f1(listing, wanted):
    pieces = (turbohtml.parse_fragment(record.html, "template") for record in (listing.records if listing else ()))
    got, wanted = Counter("".join(piece.text.split()) for piece in pieces), Counter(wanted)
    return 2 * (got & wanted).total() / (got.total() + wanted.total())


def enlarged(body):
    """Return a page with all that its body holds repeated."""
    tree = turbohtml.parse(body.decode())
    content = tree.select_one("body")
    content.extend([deepcopy(node) for node in list(content) * (GROWTH - 1)])
    return tree.html.encode()


def shop(cards, first):
    """Return a list of cards, numbered from `first`."""
    card = "<li class='item'><img src='/{0}.jpg'><h3><a href='/p{0}'>Kettle {0}</a></h3>{1}</li>"
    items = (card.format(n, f"<p class='price'>${n}.50</p>" if n % 4 else "") for n in range(first, first + cards))
    return f"<ul>{''.join(items)}</ul>".encode()


def growth(url, small, large):
    """Return the best time for the large bodies as a multiple of the best for the small."""
    small_time, large_time = (min(timed_listing(url, body)[0] for body in bodies) for bodies in (small, large))
    return large_time / small_time


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    keys = {key["url"]: key for key in map(json.loads, (options.folder / "listings.jsonl").read_bytes().splitlines())}
    with gzip.open(options.folder / "listings.warc.gz") as archive:
        responses = (record for record in ArchiveIterator(archive) if record.rec_type == "response")
        pages = {record.rec_headers["WARC-Target-URI"]: record.content_stream().read() for record in responses}
    scores, times = ([], []), {}
    for url, body in pages.items():
        times[url], listing = timed_listing(url, body)
        half, score = zlib.crc32(url.encode()) % 2, f1(listing, keys[url]["records"])
        scores[half].append(score)
        if options.misses and half == 0 and score < 0.8:
            found = f"{len(listing.records)} by {listing.selector}" if listing else "none"
            print(f"{url} {score:.2f}: wanted {len(keys[url]['records'])}, found {found}")
    for name, values in (("first half", scores[0]), ("second half", scores[1]), ("all", scores[0] + scores[1])):
        show(f"F1 of the records, {name}", f"{statistics.mean(values):.3f} of {len(values)}", "0.78")
    show("median page, with parsing", f"{statistics.median(times.values()) * 1000:.0f} ms", "under 50 ms")
    middle = sorted(times, key=times.get)[len(times) // 2 - 2 :][:5]
    ratio = statistics.median(growth(url, [pages[url]] * 2, [enlarged(pages[url])] * 2) for url in middle)
    show(f"time for {GROWTH} times the page, five middling pages", f"{ratio:.1f} x", f"about {GROWTH}")
    # No two shops share a card, or the caches would carry all of a small one over to its next run.
    firsts = count(100_000, CARDS * GROWTH)
    small, large = ([shop(cards, next(firsts)) for _ in range(2)] for cards in (CARDS, CARDS * GROWTH))
    ratio = growth("http://shop.test/", small, large)
    show(f"time for {GROWTH} times the records, from {CARDS:,}", f"{ratio:.1f} x", f"about {GROWTH}")


if __name__ == "__main__":
    main()
