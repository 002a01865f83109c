"""How often `passage` finds a right page, by words and with the model, and how long a question takes.

    python -m benchmarks.ask [--more QUESTIONS.jsonl] [--sites NAME...] [--model MODEL] [--keep FOLDER]
    python -m benchmarks.ask --speed FOLDER-OF-HTML [--model MODEL] [--keep FOLDER]

The manuals are Debian's packages, served by nginx. `questions.jsonl` is model-labelled, and was written before the
ranking. The constants were chosen on the manuals in `TUNING` alone.
"""

import argparse
import json
import logging
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from unittest import mock

import apsw
import numpy as np

import squeal
from benchmarks.common import seconds, show
from squeal.embeddings.model import Model
from squeal.settings import DEFAULT_MODEL
from tests.nginx import serving

MANUALS = {
    "git": "git-doc",
    "apache": "apache2-doc/manual/en",
    "django": "python-django-doc/html",
    "sqlite": "sqlite3",
    "handbook-ja": "debian-handbook/html/ja-JP",
    "handbook": "debian-handbook/html/en-US",
    "python": "python3.11/html",
    "handbook-zh": "debian-handbook/html/zh-CN",
    "postgres": "postgresql-doc-15/html",
}
TUNING = ("git", "apache", "django", "sqlite", "handbook-ja")
RANDOM = np.random.default_rng(0)
TIMED = (
    "how do I read a file line by line",
    "sort a list with a custom comparator",
    "why do two threads deadlock",
    "the method returns a string value of this class",
    "parse a date with a time zone",
    "ConcurrentHashMap computeIfAbsent",
    "send an HTTP request and wait for the response",
    "draw an image in a window",
)


def crawled(root, db):
    if not db.exists():
        with serving(root, log=False) as server, squeal.connect(db) as web:
            web.crawl(f"{server.url}/index.html")
    return db


def answers(web, question):
    return web.execute("SELECT url FROM passage WHERE query = ? ORDER BY rank", [question]).fetchall()


def places(web, questions):
    """The place of the first right page among the pages of each question's answers."""
    for question in questions:
        rows = answers(web, question["question"])
        pages = list(dict.fromkeys(url.split("/", 3)[3] for (url,) in rows))
        yield next((place for place, page in enumerate(pages, 1) if page in question["pages"]), 1000)


def shares(found):
    return " / ".join(f"{statistics.mean(place <= most for place in found):.3f}" for most in (1, 5))


def quality(arguments, folder):
    questions = defaultdict(list)
    for path in [Path(__file__).with_name("questions.jsonl"), *arguments.more]:
        for question in map(json.loads, path.read_text().splitlines()):
            questions[question["site"]].append(question)
    totals = defaultdict(list)
    for site in arguments.sites or [site for site in MANUALS if site in questions]:
        db = crawled(Path("/usr/share/doc", MANUALS[site]), folder / f"{site}.db")
        for way, found in ways(db, questions[site], arguments):
            show(f"{site}, {way}: first / in five", shares(found))
            totals[f"{'tuned on' if site in TUNING else 'held out'}, {way}"] += found
    for name, found in sorted(totals.items()):
        show(f"{name} ({len(found)} questions)", shares(found), "0.50 / 0.80" if "words" in name else "0.65 / 0.90")


def ways(db, questions, arguments):
    with squeal.connect(db, offline=True, model="none") as web:
        yield "by words", list(places(web, questions))
    if arguments.model != "none":
        if arguments.cold:
            with closing(apsw.Connection(shutil.copy(db, f"{db}.cold"))) as copy:
                copy.execute("DELETE FROM squeal_vector")
            with squeal.connect(f"{db}.cold", offline=True, model=arguments.model) as web:
                yield "model, not indexed", list(places(web, questions))
        with squeal.connect(db, model=arguments.model) as web:
            web.index()
            yield "model", list(places(web, questions))


def random_vectors(model, texts):
    """Embedding 10,000 pages would take an hour, and a search among vectors takes as long whatever they are."""
    return RANDOM.integers(-127, 128, (len(texts), model.dimensions), np.int8)


def speed(arguments, folder):
    db = crawled(arguments.speed, folder / "speed-with-random-vectors.db")
    for model in dict.fromkeys(["none", arguments.model]):
        with squeal.connect(db, model=model) as web, mock.patch.object(Model, "encode", random_vectors):
            show(f"indexing, model {model}", f"{seconds(web.index):.0f} s", str(web.index()[0]))
        # Another process, so that its memory is that of asking alone.
        subprocess.run([sys.executable, "-m", "benchmarks.ask", "--time", db, "--model", model], check=True)


def time_questions(db, model):
    with squeal.connect(db, offline=True, model=model) as web:
        show("  the first question in a process", f"{seconds(lambda: answers(web, 'hello')):.2f} s")
        times = [1000 * seconds(lambda question=question: answers(web, question)) for question in TIMED * 3]
        goal = "under 100 ms" if model == "none" else "under 300 ms"
        show("  later ones: median, slowest", f"{statistics.median(times):.0f} ms, {max(times):.0f} ms", goal)
        show("  memory", f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000} MB", "under 1,000 MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--more", type=Path, nargs="+", default=[], help="more files of questions")
    parser.add_argument("--sites", nargs="+", choices=MANUALS)
    parser.add_argument("--model", default=DEFAULT_MODEL, help="or none")
    parser.add_argument("--cold", action="store_true", help="also ask a store that has no vectors to begin with")
    parser.add_argument("--keep", type=Path, help="a folder for the stores, which a later run uses again")
    parser.add_argument("--speed", type=Path, help="time questions to this folder of HTML instead")
    parser.add_argument("--time", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    logging.disable()
    if arguments.time:
        return time_questions(arguments.time, arguments.model)
    with tempfile.TemporaryDirectory() as scratch:
        return (speed if arguments.speed else quality)(arguments, arguments.keep or Path(scratch))


if __name__ == "__main__":
    main()
