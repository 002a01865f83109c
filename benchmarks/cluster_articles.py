"""Extracting the articles of WARC files on Spark, beside the embedded engine on the same cores.

python -m benchmarks.cluster_articles WARC...

The embedded engine has to import the files first. Spark's start-up, and a first query over one page, are left out.
Both hand every row to Python, and the rows must be the same. Processor times need Linux.
"""

import argparse
import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import squeal
from benchmarks.common import show
from squeal import cluster
from tests.cluster.archives import response

SQL = "SELECT url, title, text, author, published FROM article"


class Cost(NamedTuple):
    seconds: float
    processor: float

    def __str__(self):
        return f"{self.seconds:.1f} s; {self.processor:.1f} s"


def processor_seconds():
    """Of this process and all its descendants, living or ended."""
    stats = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            stats[int(path.parent.name)] = path.read_text().rpartition(")")[2].split()
    family = [os.getpid()]
    for parent in family:
        family += [pid for pid, stat in stats.items() if int(stat[1]) == parent]
    return sum(int(ticks) for pid in family for ticks in stats[pid][11:15]) / os.sysconf("SC_CLK_TCK")


def measured(action):
    began, used = time.perf_counter(), processor_seconds()
    result = action()
    return result, Cost(time.perf_counter() - began, processor_seconds() - used)


def articles(connection):
    return {url: hash(tuple(rest)) for url, *rest in connection.execute(SQL)}


def embedded(warcs, folder):
    with squeal.connect(folder / "web.db", offline=True) as web:
        _, importing = measured(lambda: [web.import_archive(path) for path in warcs])
        return importing, *measured(lambda: articles(web))


def on_spark(warcs, folder):
    one_page = folder / "one.warc"
    one_page.write_bytes(response("http://a.test/", "<p>Hello"))
    with cluster.connect(warc=[one_page], db=folder / "own.db", offline=True) as first:
        _, starting = measured(lambda: articles(first))
        with cluster.connect(warc=warcs, db=folder / "own.db", offline=True) as second:  # joins that session
            return starting, *measured(lambda: articles(second))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warcs", type=Path, nargs="+")
    warcs = parser.parse_args().warcs
    with tempfile.TemporaryDirectory() as folder:
        importing, expected, querying = embedded(warcs, Path(folder))
        starting, found, spark = on_spark(warcs, Path(folder))
    own = Cost(*map(sum, zip(importing, querying, strict=True)))
    different = sorted({url for url, _ in found.items() ^ expected.items()})
    show(f"{len(expected):,} articles from {len(warcs)} files", "elapsed; processor")
    show("embedded: import, then query", str(own))
    show("    the query alone", str(querying))
    show("Spark, straight from the files", str(spark))
    show("    its start-up, which is left out", str(starting))
    ratios = f"{spark.seconds / own.seconds:.2f}; {spark.processor / own.processor:.2f}"
    show("Spark over embedded", ratios, "goal 1.5")
    if different:
        raise SystemExit(f"{len(different):,} articles differ, such as {different[:5]}")


if __name__ == "__main__":
    main()
