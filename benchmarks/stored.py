"""Questions about every page of Debian's openjdk-17-doc, once it is stored, beside one core that parses its files."""

import argparse
import compileall
import shutil
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

import turbohtml

import squeal
from benchmarks.common import SQUEAL, command, seconds, show
from benchmarks.crawl import SITE
from tests.nginx import serving

# Each series starts from the store as the crawl left it. The last figure is the goal, in floors.
SERIES = [
    [
        ("text LIKE, the first time", ["query", "SELECT count(*) FROM page WHERE text LIKE '%deadlock%'"], 2),
        ("text LIKE, with another word", ["query", "SELECT count(*) FROM page WHERE text LIKE '%starvation%'"], 0.5),
    ],
    [("every h1, by element", ["query", "SELECT count(text) FROM element WHERE selector = 'h1'"], 1)],
    [("every h1, by header", ["query", "SELECT count(text) FROM header WHERE level = 1"], None)],
    [("search, the first time", ["search", "deadlock"], 3.5), ("search again", ["search", "starvation"], None)],
    [
        ("similar, the first time", ["similar", "{root}java.base/java/util/HashMap.html"], 3.5),
        ("similar again", ["similar", "{root}java.base/java/io/File.html"], None),
    ],
]


def floor():
    for path in SITE.rglob("*.html"):
        assert turbohtml.parse(path.read_bytes()).text


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3)
    runs, times = parser.parse_args().runs, defaultdict(list)
    compileall.compile_dir(Path(squeal.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        crawled, store = Path(folder, "crawled.db"), Path(folder, "web.db")
        with serving(SITE) as nginx:
            command(SQUEAL, "crawl", f"{nginx.url}/index.html", "--db", crawled, "--per-host", 32)()
        for _ in range(runs):
            for series in SERIES:
                shutil.copy(crawled, store)
                times["floor"].append(seconds(floor))
                for label, arguments, _ in series:
                    arguments = [argument.format(root=f"{nginx.url}/") for argument in arguments]
                    times[label].append(
                        seconds(command(SQUEAL, *arguments, "--db", store, "--offline", "--model=none"))
                    )
    least = statistics.median(times["floor"])
    show("the floor: one core parses the files and takes their text", f"{least:.2f} s")
    for label, _, goal in (measure for series in SERIES for measure in series):
        taken = statistics.median(times[label])
        show(label, f"{taken:.2f} s, {taken / least:.2f} x floor", f"goal {goal}" if goal else "")


if __name__ == "__main__":
    main()
