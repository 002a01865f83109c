"""The memory of `similar` and `recommend` for each stored page, and their time after a few pages are added.

python -m benchmarks.memory [--pages N] [--keep STORE]

Memory is the peak resident size of the largest process, less the least that the command takes on a tiny store.
Times are of the processor, workers included.
"""

import argparse
import shutil
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import cache, partial
from itertools import product
from pathlib import Path

from benchmarks.common import show
from benchmarks.stress import run

TINY = 200  # pages
ADDED = 10
GOAL = 5  # kB a page
HOST = 100  # pages, all on one subject
SUBJECTS = 300
BATCH = 1000  # pages


def address(number):
    return f"http://host{number // HOST}.test/notes/{number % HOST}.html"


class Author:
    """Writes pages of about 500 words. Those follow Zipf's law, and a third lean towards the page's subject.

    A page has 10 links in a menu, and about 25 in its text: to its host, to its subject, and to pages that are not
    stored. One page in 50 is nearly a copy of the one before.
    """

    def __init__(self, pages):
        import numpy as np

        from squeal.mining.function_words import FUNCTION_WORDS

        syllables = ["".join(letters) for letters in product("bdfgklmnprstvz", "aeiou")]
        made_up = ["".join(word) + end for word in product(syllables, repeat=3) for end in ("k", "m", "x")]
        np.random.default_rng(0).shuffle(made_up)
        self.words = np.array(sorted(FUNCTION_WORDS["en"]) + made_up, object)
        self.words[200::7] = [word.title() for word in self.words[200::7]]
        self.hosts = max(1, pages // HOST)

    def page(self, number):
        import numpy as np

        random = np.random.default_rng(number - (number % 50 == 49))
        host, length = number // HOST, 20 + int(random.lognormal(5.9, 0.75))
        ranks = (len(self.words) ** random.random(length)).astype(int) - 1
        ranks[::3] = 1000 + 500 * (host % SUBJECTS) + (2000 ** random.random(len(ranks[::3]))).astype(int)
        words = self.words[ranks].tolist()
        peers = np.arange(host % SUBJECTS, max(self.hosts, host + 1), SUBJECTS)
        linked = np.append([host] * 10, random.choice(peers, 10)) * HOST + random.integers(HOST, size=20)
        outside = (10 ** random.uniform(0, 7, random.integers(11))).astype(int)
        targets = [*map(address, linked), *(f"http://far{n % 20_000}.test/{n}" for n in outside)]
        links = [f'<a href="{url}">{word}</a>' for url, word in zip(targets, words, strict=False)]
        menu = "".join(f'<a href="{address(host * HOST + n)}">Part {n}</a> ' for n in range(10))
        text = "".join(f"<p>{' '.join(words[start : start + 60])}." for start in range(0, length, 60))
        listed = "".join(f"<li>{link}" for link in links[15:])
        return (
            f"<title>{' '.join(words[:4])}</title><nav>{menu}</nav>"
            f"<main>{text}<p>Note {number}: {', '.join(links[:15])}<h2>See also</h2><ul>{listed}</ul></main>"
        )


author_of = cache(Author)


def visits(pages, numbers):
    from squeal.pages.content import read_content
    from squeal.store.database import now
    from squeal.store.writer import Visit

    bodies = {address(number): author_of(pages).page(number).encode() for number in numbers}
    return [
        Visit(url, url, now(), "ok", 200, content=read_content(url, body, "text/html", None))
        for url, body in bodies.items()
    ]


def write(db, numbers):
    """Store these pages, and two folders of bookmarks if there are none."""
    from squeal.store import bookmarks
    from squeal.store.database import Store
    from squeal.store.writer import Writer

    batches = [numbers[start : start + BATCH] for start in range(0, len(numbers), BATCH)]
    with ProcessPoolExecutor(2) as pool, closing(Store(db)) as store:
        writer = Writer(store)
        for batch in pool.map(partial(visits, numbers.stop), batches):
            writer.write(batch)
        if not bookmarks.owners(store):
            chosen = [(host, address(host * HOST + n)) for host in (0, 1) for n in range(20, 25)]
            bookmarks.add(store, "me", [bookmarks.Bookmark(url, folder=(f"host {host}",)) for host, url in chosen])


def write_apart(db, numbers):
    """Write in another process, since a command's peak memory starts at the size of its parent."""
    with ProcessPoolExecutor(1) as pool:
        pool.submit(write, db, numbers).result()


def measure(db, arguments):
    """(seconds, megabytes)"""
    status, said, seconds, megabytes = run(*arguments, "--offline", "--model", "none", "--db", db)
    assert status == 0, said
    assert "shares" in said, said
    return seconds, megabytes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, metavar="STORE", help="where the generated store is kept for later runs")
    options = parser.parse_args()
    commands = {"similar": ["similar", address(30)], "recommend": ["bookmarks", "recommend", "--owner", "me"]}
    with tempfile.TemporaryDirectory() as folder:
        tiny, large = Path(folder, "tiny.db"), options.keep or Path(folder, "large.db")
        write_apart(tiny, range(TINY))
        if not large.exists():
            write_apart(large, range(options.pages))
        for name, arguments in commands.items():
            least = min(measure(tiny, arguments)[1] for _ in range(2))
            db = shutil.copy(large, Path(folder, f"{name}.db"))
            runs = {"the first": measure(db, arguments), "again": measure(db, arguments)}
            write_apart(db, range(options.pages, options.pages + ADDED))
            runs[f"after {ADDED} new pages"] = measure(db, arguments)
            for when, (seconds, megabytes) in runs.items():
                each = (megabytes - least) * 1000 / options.pages
                show(f"{name}, {when}: {seconds:.1f} s, {megabytes:,.0f} MB", f"{each:.1f} kB a page", f"goal {GOAL}")
            db.unlink()


if __name__ == "__main__":
    main()
