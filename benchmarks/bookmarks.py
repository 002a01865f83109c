"""Importing 2,000 and 20,000 bookmarks, and checking 8,000 of which one in twenty is dead.

python -m benchmarks.bookmarks
"""

import tempfile
from functools import partial
from itertools import count
from pathlib import Path

import squeal
from benchmarks.common import SQUEAL, command, generated_web, medians, seconds, show
from squeal import urls
from squeal.formats.bookmarks.write import WRITERS, to_bytes
from squeal.store.bookmarks import Bookmark

HOSTS = 2000
SIZES = (2000, 20_000)


def collection(size):
    return [
        Bookmark(
            f"http://h{n % HOSTS}.test/{'lost-' * (n % 400 < 20)}{n // HOSTS}",
            f"Bookmark number {n} & its title",
            (f"Subject {n // 500}", f"Part {n // 25}"),
            (f"tag{n % 7}", f"tag{n % 31}"),
            "A line about why it was saved." if n % 3 else None,
            (1_600_000_000 + n) * 10**6,
        )
        for n in range(size)
    ]


def measure_import(scratch, format):
    files = [scratch / f"{size}.{format}" for size in SIZES]
    for size, file in zip(SIZES, files, strict=True):
        file.write_bytes(to_bytes(collection(size), format))
    stores = (scratch / f"{format}{n}.db" for n in count())

    def as_command(file):
        command(SQUEAL, "bookmarks", "import", file, "--db", next(stores))()

    def in_python(file):
        urls.normalize.cache_clear()
        with squeal.connect(next(stores), offline=True) as web:
            assert web.import_bookmarks(file).imported == int(file.stem)

    for name, action in (("the command", as_command), ("in Python", in_python)):
        small, large = medians([partial(action, file) for file in files], runs=5)
        times = f"{small:.2f} s, {large:.2f} s: {large / small:.1f} times"
        show(f"import 2,000 and 20,000, {format}, {name}", times, "at most 10")


def measure_check(scratch, size):
    file, results = scratch / "check.html", []
    file.write_bytes(to_bytes(collection(size), "html"))
    with (
        generated_web("--hosts", HOSTS, "--pages", 20) as proxy,
        squeal.connect(scratch / "check.db", proxy=proxy, delay=0) as web,
    ):
        took = seconds(lambda: results.append(web.check_bookmarks(file)))
    found = f"{len(results[0].dead)} dead, {len(results[0].findings)} findings"
    show(f"check {size:,} on {HOSTS:,} hosts, no delay", f"{took:.1f} s, {found}", f"{size // 20} are dead")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for format in WRITERS:
            measure_import(Path(folder), format)
        measure_check(Path(folder), 8000)
