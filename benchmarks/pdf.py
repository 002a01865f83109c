"""The share of `pdftotext`'s words that Squeal finds in real PDFs, and what it makes of damaged copies of them.

    python -m benchmarks.pdf FILE... [--damaged COPIES]

It needs Debian's poppler-utils. Words are counted with their repeats, and a Chinese or Japanese character is a word.
"""

import argparse
import os
import random
import re
import subprocess
import unicodedata
from collections import Counter
from pathlib import Path

from benchmarks.common import show
from squeal.document import read_response
from squeal.mining.terms import UNSPACED

WORD = re.compile(f"[{UNSPACED}]|[^\\W{UNSPACED}]+")


def words(text):
    return Counter(WORD.findall(unicodedata.normalize("NFKC", text)))


def read(body):
    return read_response("http://a.test/a.pdf", body, "application/pdf")


def with_cpu_seconds(action):
    """Both readers work in a child process."""
    before, result, after = os.times(), action(), os.times()
    return result, after.children_user + after.children_system - before.children_user - before.children_system


def compare(path):
    command = ["pdftotext", "-q", path, "-"]
    theirs, their_seconds = with_cpu_seconds(lambda: subprocess.check_output(command, encoding="utf-8"))
    ours, our_seconds = with_cpu_seconds(lambda: read(path.read_bytes()).text or "")
    wanted, given = words(theirs), words(ours)
    shared = (wanted & given).total()
    figures = f"{shared / max(1, wanted.total()):.1%}, {shared / max(1, given.total()):.1%}"
    show(f"{path.name}: of its words, of ours", figures, "the first at least 95%")
    return our_seconds, their_seconds


def damaged(body, generator):
    """Return a copy that is cut short, has a hole, or has bytes changed."""
    place = generator.randrange(len(body))
    match generator.randrange(3):
        case 0:
            return body[:place]
        case 1:
            return body[:place] + body[place + generator.randrange(1, 5000) :]
    changed = bytearray(body)
    for _ in range(generator.choice([1, 10, 100])):
        changed[generator.randrange(len(body))] = generator.randrange(256)
    return bytes(changed)


def outcome(body):
    """Read every part, so that an exception in any ends the run."""
    document = read(body)
    _ = document.title, document.links, document.markdown, document.metadata(), document.fragment_names()
    _ = document.article.extracted(), document.article.sections
    return document.problem or "read with no notice"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--damaged", type=int, metavar="COPIES", help="read this many damaged copies instead")
    arguments = parser.parse_args()
    if arguments.damaged:
        generator = random.Random(1)
        copies = (damaged(generator.choice(arguments.files).read_bytes(), generator) for _ in range(arguments.damaged))
        for cause, count in Counter(map(outcome, copies)).most_common():
            show(cause, count)
    else:
        ours, theirs = map(sum, zip(*map(compare, arguments.files), strict=True))
        show("processor time, to that of pdftotext", f"{ours / theirs:.1f}")


if __name__ == "__main__":
    main()
