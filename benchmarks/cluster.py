"""Importing on Spark with one executor and two, beside `squeal import`; and finding backlinks in a large lake.

python -m benchmarks.cluster WEBS [--parts import lookup] [--links N]
"""

import argparse
import gzip
import random
import statistics
import tempfile
import time
from pathlib import Path

import squeal
from benchmarks.common import SQUEAL, command, medians, seconds, show
from squeal import cluster

PAGES_OF_SITE, LINKS_OF_PAGE = 100, 50


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*.parquet"))


def importing(webs, folder):
    warcs = sorted(webs.glob("*.warc.gz"))
    raw = sum(len(gzip.decompress(path.read_bytes())) for path in warcs)
    own = seconds(command(SQUEAL, "import", "--db", folder / "web.db", *warcs))
    show(f"squeal import: {raw / 1e6:.0f} MB of WARC, uncompressed", f"{own:.0f} s")
    for executors in (1, 2):
        lake = folder / f"lake{executors}"
        arguments = ("--db", folder / "web.db", "--lake", lake, "--master", f"local-cluster[{executors},1,1024]")
        runs = []
        taken = seconds(lambda: runs.append(command(SQUEAL, "cluster", "import", *arguments, *warcs, text=True)()))  # noqa: B023
        show(f"cluster import, {executors} of one core", f"{taken:.0f} s", f"{taken / own:.1f} times squeal import's")
        print("   ", runs[0].stderr.splitlines()[-1])
    for table in ("page", "link", "_label"):
        show(f"size of {table}", f"{size_of(lake / table) / 1e6:.1f} MB")


def url_sql(number):
    return f"concat('http://site', {number} div {PAGES_OF_SITE}, '.test/articles/', md5(string({number})), '.html')"


def lookup(folder, links):
    """Written by the same code as an import. Targets are skewed, so that some have many backlinks."""
    pages, lake = links // LINKS_OF_PAGE, folder / "generated"
    with cluster.connect(lake, db=folder / "own.db") as connection, connection._lake.opened(may_be_new=True):
        began = time.perf_counter()
        with connection._lake.writing() as write:
            rows = f"""SELECT {url_sql("source")} AS source_url, {url_sql("target")} AS dest_url,
                concat('Article ', target) AS anchor, id % {LINKS_OF_PAGE} + 1 AS position, id % 400 AS line,
                'Reading' AS heading, 'main' AS region, '1.0.0.0.0.0' AS hstruct, '1.0.0.0.0.0' AS lstruct,
                NULL AS fragment, NULL AS rel
                FROM (SELECT id, id div {LINKS_OF_PAGE} AS source, bigint(pow(rand(1), 3) * {pages}) AS target
                FROM range({links}))"""
            write.add("link", rows, links)
        taken = time.perf_counter() - began
        numbers = ", ".join(map(str, [0, *random.Random(1).sample(range(pages // 2), 40)]))
        targets = [url for (url,) in connection._lake.rows(f"SELECT {url_sql('col')} FROM explode(array({numbers}))")]
    show(f"writing {links:,} links", f"{taken:.0f} s, {size_of(lake) / 1e6:.0f} MB")

    import pyarrow.dataset

    sql = "SELECT source_url, anchor FROM rlink WHERE dest_url = ?"
    with squeal.connect(folder / "own.db", helpers="lake", lake=lake, offline=True) as web:
        counts = []
        times = [seconds(lambda: counts.append(len(web.execute(sql, [url]).fetchall()))) for url in targets[::-1]]  # noqa: B023
    assert min(counts) > 0
    show(
        "one URL's backlinks: median, slowest",
        f"{statistics.median(times):.3f} s, {max(times[1:]):.3f} s",
        "goal 0.3 s",
    )
    show("    the first, which loads pyarrow; the most linked URL", f"{times[0]:.3f} s; {times[-1]:.3f} s")
    table, wanted = pyarrow.dataset.dataset(lake / "link"), pyarrow.dataset.field("dest_url") == targets[1]
    (plain,) = medians([lambda: table.to_table(["source_url", "anchor"], filter=wanted)], 3)
    show("    pyarrow's own filter over the same files", f"{plain:.3f} s")
    options = ("--db", folder / "own.db", "--helpers", "lake", "--lake", lake, "--offline")
    (whole,) = medians([command(SQUEAL, "query", sql, "-p", targets[1], *options)], 5)
    show("    as a command, with Python's start", f"{whole:.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("webs", type=Path)
    parser.add_argument("--parts", nargs="+", choices=("import", "lookup"), default=("import", "lookup"))
    parser.add_argument("--links", type=int, default=50_000_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if "import" in arguments.parts:
            importing(arguments.webs, Path(folder))
        if "lookup" in arguments.parts:
            lookup(Path(folder), arguments.links)


if __name__ == "__main__":
    main()
