"""Near-duplicates in a folder of HTML: recall and precision against exact Jaccard, and time at several sizes.

python -m benchmarks.duplicates /usr/share/doc/openjdk-17-doc/api
"""

import argparse
import random
import re
import tempfile
from pathlib import Path

import numpy as np
from scipy import sparse

import squeal
from benchmarks.common import seconds, show
from benchmarks.rank import build_store, html_files
from squeal.store.bodies import load_document
from squeal.store.derived import advance_generation
from squeal.store.visits import NOW, good_pages


def exact_pairs(store):
    """Compares every pair, on the words themselves."""
    pages, numbers, rows, columns = good_pages(store, NOW), {}, [], []
    for row, page in enumerate(pages):
        words = re.findall(r"\w+", load_document(store, page.document_id).main_text.casefold())
        shingles = {" ".join(words[n : n + 5]) for n in range(max(len(words) - 4, bool(words)))}
        rows += [row] * len(shingles)
        columns += [numbers.setdefault(shingle, len(numbers)) for shingle in shingles]
    has = sparse.csr_array((np.ones(len(rows)), (rows, columns)))
    sizes, holders, pairs = has.sum(axis=1), has.T.tocsr(), set()
    for start in range(0, has.shape[0], 500):
        shared = (has[start : start + 500] @ holders).tocoo()
        ones, others = shared.row + start, shared.col
        alike = (ones < others) & (shared.data / (sizes[ones] + sizes[others] - shared.data) >= 0.8)
        pairs |= {(pages[one].url, pages[other].url) for one, other in zip(ones[alike], others[alike], strict=True)}
    return pairs


def measure(store, size, with_accuracy):
    with squeal.connect(store.path, offline=True) as web:
        first = seconds(web.duplicates)
        advance_generation(store)
        again = seconds(web.duplicates)
        show(f"{size:,} pages, first time", f"{first:.1f} s, {first / size * 1000:.2f} ms a page")
        show(f"{size:,} pages, after the store changes", f"{again:.2f} s")
        if with_accuracy:
            found, expected = {pair[:2] for pair in web.duplicates()}, exact_pairs(store)
            for name, pairs in (("recall", expected), ("precision", found)):
                share = len(found & expected) / len(pairs) if pairs else 1
                show(f"{size:,} pages, {name}", f"{share:.3f} of {len(pairs):,} pairs", "at least 0.95")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", type=int, help="use at most this many")
    arguments = parser.parse_args()
    files = html_files(arguments.folder)
    random.Random(1).shuffle(files)
    files = files[: arguments.pages]
    with tempfile.TemporaryDirectory() as scratch:
        for part in (8, 4, 2, 1):
            sample = files[: -(-len(files) // part)]
            store = build_store(Path(scratch, f"{part}.db"), arguments.folder, sample)
            measure(store, len(sample), with_accuracy=part == 1)


if __name__ == "__main__":
    main()
