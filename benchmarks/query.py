"""How long queries take: many hosts at once, a repeated query, and the command's start-up."""

import compileall
import statistics
import sys
import tempfile
from pathlib import Path

import squeal
from benchmarks.common import SQUEAL, command, generated_web, medians, seconds, show

LATENCY = 0.1
FLOOR = 6 * LATENCY  # robots.txt, then 5 rounds of 2 pages from each host
ONE_PAGE = "SELECT title FROM page WHERE url = 'h1.test/1'"


def many_hosts(path, proxy):
    with squeal.connect(path, proxy=proxy, delay=0) as web:
        web.execute("CREATE TABLE t (u)")
        web.executemany("INSERT INTO t VALUES (?)", [(f"h{n % 100}.test/{n // 100}",) for n in range(1000)])
        cursor = web.cursor()
        taken = seconds(lambda: cursor.execute("SELECT count(title) FROM t JOIN page ON url = u"))
        assert cursor.fetchall() == [(1000,)]
        return taken


def main():
    compileall.compile_dir(Path(squeal.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder, generated_web("--latency", LATENCY) as proxy:
        stores = [f"{folder}/{run}.db" for run in range(7)]
        taken = statistics.median(many_hosts(store, proxy) for store in stores)
        show("1,000 URLs on 100 hosts", f"{taken:.2f} s, {taken / FLOOR:.2f} x floor", "goal 1.4")
        with squeal.connect(stores[0], proxy=proxy) as web:
            (taken,) = medians([lambda: web.execute(ONE_PAGE).fetchall()], 200)
            show("a repeated one-page query", f"{taken * 1000:.2f} ms")
        ours = command(SQUEAL, "query", ONE_PAGE, "--db", stores[0], "--proxy", proxy)
        taken, peer = medians([ours, command(sys.executable, "-c", "import sqlglot")], 21)
        show("squeal query on a stored page, against import sqlglot", f"{taken * 1000:.0f} ms, {taken / peer:.2f} x")


if __name__ == "__main__":
    main()
