"""The text of `article` against answer keys, and its speed against trafilatura's.

    python -m benchmarks.articles FOLDER [--misses]
    python -m benchmarks.articles FOLDER --speed

FOLDER is as for `benchmarks.train_articles`. The packaged model has seen those pages, so each is scored by a model
trained afresh without its site. `--misses` lists only half of the sites, so that the rest can test what they suggest.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

from benchmarks.common import medians, show
from benchmarks.train_articles import Example, read_pages, train, words
from squeal.document.article.main_content import main_content
from squeal.document.article.model import Model
from squeal.document.html import HtmlDocument
from squeal.document.visible import lines

FOLDS = 4
MISS = 0.7  # F1


def f1(got, wanted):
    got, wanted = Counter(words(got)), Counter(words(wanted))
    return 2 * (got & wanted).total() / (got.total() + wanted.total())


def cross_validate(pages, show_misses):
    examples = [Example(page) for page in pages]
    marks = defaultdict(list)
    for fold in range(FOLDS):
        model = Model(**train([example for example in examples if example.fold(FOLDS) != fold]))
        for example in (example for example in examples if example.fold(FOLDS) == fold):
            page, is_listed = example.page, example.fold(2) == 0
            text = "\n".join(lines(main_content(example.tree, model)))
            mark = f1(text, page["text"])
            for group in ("all pages", f"kind {page['kind']}", "listed sites" if is_listed else "other sites"):
                marks[group].append(mark)
            if show_misses and is_listed and mark < MISS:
                print(page["url"], page["kind"], f"{mark:.2f}: {len(words(text))} words for {len(words(page['text']))}")
    for group, values in sorted(marks.items()):
        show(f"text F1, {group} ({len(values)})", f"{mean(values):.3f}", "at least 0.88" * (group == "all pages"))


def compare_speed(pages, runs):
    import trafilatura

    def ours():
        for page in pages:
            HtmlDocument(page["url"], page["body"]).article.extracted()

    def theirs(**options):
        return lambda: [trafilatura.extract(page["body"], url=page["url"], **options) for page in pages]

    like_ours = theirs(with_metadata=True, output_format="markdown", include_links=True, include_images=True)
    own, whole, text_only = (1000 * time / len(pages) for time in medians([ours, like_ours, theirs()], runs))
    show("the whole article row, from bytes", f"{own:.1f} ms a page")
    show("trafilatura, Markdown with metadata", f"{whole:.1f} ms, {whole / own:.1f} times", "at least 3 times")
    show("trafilatura, text alone", f"{text_only:.1f} ms, {text_only / own:.1f} times", "at least 3 times")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--speed", action="store_true")
    parser.add_argument("--every", type=int, default=4, help="time every Nth page")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    if arguments.speed:
        compare_speed(read_pages(arguments.folder)[:: arguments.every], arguments.runs)
    else:
        cross_validate(read_pages(arguments.folder), arguments.misses)
