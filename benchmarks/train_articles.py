"""Trains the classifier that finds a page's main content, and writes it into the package.

    python -m benchmarks.train_articles FOLDER

FOLDER holds articles.warc.gz, and articles.jsonl with each page's `url`, `kind` and `text`. The model in the package
was trained on 686 pages of the Web Content Extraction Benchmark (Murrough Foley, CC BY 4.0), whose keys were drafted
by a model. `benchmarks.articles` cross-validates it. The constants here were chosen by that cross-validation.
"""

import argparse
import gzip
import json
import re
import zlib
from collections import Counter, defaultdict
from pathlib import Path
from urllib.parse import urlsplit

import lightgbm
import numpy as np
from scipy import optimize, sparse, special
from warcio import ArchiveIterator

from squeal.document.article import model
from squeal.document.article.blocks import Blocks
from squeal.document.article.features import Features
from squeal.document.article.main_content import without_menus
from squeal.document.decoding import parse_html

SHINGLE = 4  # words
INNER_FOLDS = 3
# A name or word needs this many sites, so that no site's own markup is learned. The second number is the L2 penalty.
NAMES, WORDS = (12, 300), (40, 100)
TREES, DEPTH = 160, 5
BOOSTING = {
    "objective": "cross_entropy",
    "max_depth": DEPTH,
    "learning_rate": 0.07,
    "feature_fraction": 0.2,
    "min_data_in_leaf": 100,
    "lambda_l2": 50,
    "max_bin": 63,
    "num_threads": 1,
    "verbose": -1,
}


def words(text):
    return re.findall(r"\w+", text.lower())


def read_pages(folder):
    """Each key, with its page's `body`."""
    with gzip.open(folder / "articles.warc.gz") as archive:
        responses = (record for record in ArchiveIterator(archive) if record.rec_type == "response")
        bodies = {record.rec_headers["WARC-Target-URI"]: record.content_stream().read() for record in responses}
    with (folder / "articles.jsonl").open(encoding="utf-8") as lines:
        return [key | {"body": bodies[key["url"]]} for key in map(json.loads, lines)]


class Example:
    """A page with a label and a weight for each of its blocks that have text."""

    def __init__(self, page):
        self.page = page
        self.tree = parse_html(page["body"], None)
        # The archive's own addresses are made up, one host to a page.
        stated = self.tree.select_one('link[rel=canonical][href*="//"],meta[property="og:url"][content*="//"]')
        self.site = urlsplit(page["url"] if stated is None else stated.attr("href") or stated.attr("content")).netloc
        self.blocks = blocks = Blocks(without_menus(self.tree))
        texts = [tuple(words(blocks.texts[at])) for at in blocks.with_text]
        self.labels = labels(texts, page["text"])
        if texts:
            self.features = Features(blocks, self.tree)
            # A word matters to F1 in inverse proportion to the key's length, but no page may outweigh many.
            weights = np.array([len(text) + 1 for text in texts]) / (len(words(page["text"])) + 100)
            self.weights = weights / max(1, weights.sum() / 4)

    def fold(self, folds):
        return zlib.crc32(self.site.encode()) % folds


def labels(texts, key):
    """The share of each block's words that the key holds, in a shingle or as a whole line. Copies share the credit."""
    on_page = shingles([word for text in texts for word in text])
    in_key, copies = Counter(shingles(words(key))), Counter(on_page)
    found = np.array([min(1, in_key[shingle] / copies[shingle]) for shingle in on_page])
    covered = np.zeros(sum(map(len, texts)) + SHINGLE)
    for shift in range(SHINGLE):
        covered[shift : shift + len(found)] = np.maximum(covered[shift : shift + len(found)], found)
    lines, repeats = Counter(tuple(words(line)) for line in key.splitlines()), Counter(texts)
    starts = np.cumsum([0, *map(len, texts)])
    return np.array(
        [
            max(covered[start : start + len(text)].mean(), min(1, lines[text] / repeats[text])) if text else 0
            for text, start in zip(texts, starts, strict=False)
        ]
    )


def shingles(sequence):
    return list(zip(*(sequence[shift:] for shift in range(SHINGLE)), strict=False))


def train(examples):
    """The arguments of `Model`."""
    examples = [example for example in examples if len(example.labels)]
    targets = np.concatenate([example.labels for example in examples])
    weights = np.concatenate([example.weights for example in examples])
    weights /= weights.mean()
    folds = np.concatenate([np.full(len(example.labels), example.fold(INNER_FOLDS)) for example in examples])

    def regressions(bags_of, rows_of, least_sites, penalty):
        """The weights without each fold, and last those from all the pages."""
        known = vocabulary(examples, bags_of, least_sites)
        counts = sparse.vstack([rows_of(one, count_matrix(bags_of(one), known)) for one in examples]).tocsr()
        masks = (folds != fold for fold in range(INNER_FOLDS + 1))
        fits = (logistic_regression(counts[mask], targets[mask], weights[mask], penalty) for mask in masks)
        return [dict(zip(known, fit.round(3).tolist(), strict=True)) for fit in fits]

    names = regressions(lambda one: one.blocks.names, lambda one, counts: paths(one.blocks) @ counts, *NAMES)
    openings = regressions(lambda one: one.features.words, lambda one, counts: counts, *WORDS)

    def table(example):
        # Stacking: the trees learn how far to trust the regressions on sites that those have not seen.
        fold, features = example.fold(INNER_FOLDS), example.features
        scores = model.scores(example.blocks.names, names[fold]), model.scores(features.words, openings[fold])
        return features.table(*scores).astype(np.float32)

    sample = np.random.default_rng(0).random(len(weights)) < weights * 2  # most blocks are light, and a few will do
    rows = np.vstack([table(example) for example in examples])[sample]
    data = lightgbm.Dataset(rows, targets[sample], weight=np.maximum(weights[sample], 1 / 2))
    trees = [
        complete(tree["tree_structure"]) for tree in lightgbm.train(BOOSTING, data, TREES).dump_model()["tree_info"]
    ]
    columns, thresholds, leaves = zip(*trees, strict=True)
    return {"names": names[-1], "words": openings[-1], "columns": columns, "thresholds": thresholds, "leaves": leaves}


def vocabulary(examples, bags_of, least_sites):
    by_site = defaultdict(set)
    for example in examples:
        by_site[example.site].update(*bags_of(example))
    sites = Counter(term for terms in by_site.values() for term in terms)
    return {term: at for at, term in enumerate(sorted(term for term in sites if sites[term] >= least_sites))}


def count_matrix(bags, known):
    return indicator_matrix([[known[term] for term in bag if term in known] for bag in bags], len(known))


def paths(blocks):
    """A row for each block with text, which marks it and its ancestors."""
    found = [[0]]
    for at in range(1, len(blocks)):
        found.append([*found[blocks.parents[at]], at])
    return indicator_matrix([found[at] for at in blocks.with_text], len(blocks))


def indicator_matrix(rows, width):
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((np.ones(starts[-1]), [at for row in rows for at in row], starts), (len(rows), width))


def logistic_regression(counts, targets, weights, penalty):
    def loss(coefficients):
        odds = counts @ coefficients
        value = weights @ (np.logaddexp(0, odds) - targets * odds) + penalty * coefficients @ coefficients / 2
        return value, counts.T @ (weights * (special.expit(odds) - targets)) + penalty * coefficients

    return optimize.minimize(loss, np.zeros(counts.shape[1]), jac=True, method="L-BFGS-B", options={"maxiter": 50}).x


def complete(tree):
    """The columns, thresholds and leaves of a tree, padded to the full depth by repeating the shallow leaves."""
    columns, thresholds, level = [], [], [tree]
    for _ in range(DEPTH):
        columns += [node.get("split_feature", 0) for node in level]
        thresholds += [float(f"{node.get('threshold', 0):.4g}") for node in level]
        level = [node.get(side, node) for node in level for side in ("left_child", "right_child")]
    return columns, thresholds, [round(node["leaf_value"], 4) for node in level]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    trained = train([Example(page) for page in read_pages(parser.parse_args().folder)])
    text = json.dumps(trained, ensure_ascii=False, separators=(",", ":"))
    Path(model.__file__).with_suffix(".json").write_text(text + "\n", encoding="utf-8")
