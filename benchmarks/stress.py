"""Squeal under load: many users of one store, every command at ten times the size, and limits crossed.

python -m benchmarks.stress [--parts together sizes limits] [--pages N]

Times are of the processor, children included, so a busy machine changes them little. Memory is the largest process's.
"""

import argparse
import gzip
import json
import os
import resource
import sqlite3
import statistics
import subprocess
import tempfile
import time
import urllib.request
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from pathlib import Path

from benchmarks.common import SQUEAL, generated_web, seconds, show
from tests.server import Reply, Server, redirect

MEMORY_CAP = 2 * 2**30


def run(*arguments, cap=None):
    """(exit status, the end of its output and messages, seconds, megabytes)"""
    limit = cap and (lambda: resource.setrlimit(resource.RLIMIT_DATA, (cap, cap)))
    with tempfile.TemporaryFile() as said:
        process = subprocess.Popen([SQUEAL, *map(str, arguments)], stdout=said, stderr=said, preexec_fn=limit)
        _, code, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(code)
        said.seek(max(0, said.tell() - 3000))
        text = said.read().decode(errors="replace")
    assert "Traceback" not in text, text
    return process.returncode, text, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000


def web_of(pages):
    return generated_web("--hosts", pages // 100, "--pages", 100, "--links", 30, "--size", 5000)


def together(pages):
    queries = [
        "SELECT count(*) FROM link",
        "CREATE OR REPLACE TABLE t AS SELECT url FROM link JOIN page ON url = dest_url WHERE source_url = 'h3.test/7'",
        "SELECT url FROM pagerank ORDER BY score DESC LIMIT 1",
    ]
    with web_of(pages) as proxy:
        os.environ.update(SQUEAL_PROXY=proxy, SQUEAL_DB="together.db")
        with subprocess.Popen([SQUEAL, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as workbench:
            address, _, token = workbench.stdout.readline().strip().partition("/?token=")

            def ask():
                body, headers = json.dumps({"sql": queries[0]}).encode(), {"Authorization": f"Bearer {token}"}
                opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                with opener.open(urllib.request.Request(f"{address}/api/query", body, headers)) as reply:
                    assert json.load(reply)["state"] == "done"

            def query(sql):
                status, text, _, _ = run("query", sql)
                assert status == 0, text

            def repeat(action):
                times = []
                while not crawl.done():
                    times.append(seconds(action))
                    time.sleep(0.5)
                return times

            try:
                with ThreadPoolExecutor(5) as threads:
                    crawl = threads.submit(run, "crawl", "h1.test/0", "--scope", "any", "--max-pages", 2 * pages)
                    actions = [ask, *(lambda sql=sql: query(sql) for sql in queries)]
                    timings = list(threads.map(repeat, actions))
            finally:
                workbench.terminate()
        stored = run("query", "SELECT count(*) FROM page_version", "--quiet")[1].split()[-1]
    assert (crawl.result()[0], int(stored)) == (0, pages)
    assert sqlite3.connect("together.db").execute("PRAGMA quick_check(squeal_link)").fetchone() == ("ok",)
    for name, times in zip(("the workbench", "a count", "a write that fetches", "PageRank"), timings, strict=True):
        value = f"{statistics.median(times):.1f} s, at most {max(times):.1f} s"
        show(f"during a crawl of {pages:,}: {name}, {len(times)} times", value)


def commands(pages):
    """Tables, bookmarks and files grow with the store."""
    urls = [f"http://h{n % (pages // 100)}.test/{n // (pages // 100)}" for n in range(pages)]
    Path("old.csv").write_text("url\n" + "\n".join(urls))
    marks = (f"<DT><H3>F{n}</H3><DL>" + "".join(f'<DT><A HREF="{url}">x</A>' for url in urls[n::50]) for n in range(20))
    Path("marks.html").write_text("<!DOCTYPE NETSCAPE-Bookmark-file-1><DL>" + "</DL>".join(marks) + "</DL></DL>")
    Path("docs").mkdir(exist_ok=True)
    for n in range(pages // 5):
        Path(f"docs/{n}.md").write_text(
            "# Top\n" + "".join(f"[x]({(n + m) % (pages // 5)}.md#top)\n" for m in range(20))
        )
    return {
        "crawl": ("crawl", "h1.test/0", "--scope", "any", "--max-pages", 2 * pages),
        "import a table": ("import", "old.csv"),
        "query: a join with it": ("query", "SELECT url, title FROM old JOIN page USING (url)"),
        "query: all links": ("query", "SELECT site(dest_url), count(*) FROM link GROUP BY 1"),
        "rank": ("rank",),
        "duplicates": ("duplicates",),
        "search, the first": ("search", "page"),
        "similar, the first": ("similar", urls[5]),
        "similar, again": ("similar", urls[6]),
        "homepage": ("homepage", "Ada Byron"),
        "moved": ("moved", "h1.test/lost"),
        "diff --whole-site": ("diff", "h1.test", "--whole-site", "--since", "1d"),
        "check, files": ("check", "docs", "--offline"),
        "crawl --topic": ("crawl", urls[0], "--topic", "page", "--max-pages", pages // 10),
        "bookmarks import": ("bookmarks", "import", "marks.html"),
        "bookmarks check": ("bookmarks", "check"),
        "bookmarks recommend": ("bookmarks", "recommend"),
        "study locality": ("study", "locality"),
        "study growth": ("study", "growth"),
        "export WARC": ("export", "all.warc.gz"),
        "import WARC": ("import", "all.warc.gz", "--db", f"copy{pages}.db"),
        "export Parquet": ("export", "links.parquet", "--table", "link"),
        "export GraphML": ("export", "pages.graphml"),
        "export a lake": ("export", f"{pages}.lake"),
        "store prune": ("store", "prune"),
        "store forget": ("store", "forget", "h2.test"),
    }


def sizes(pages):
    for size in (pages, 10 * pages):
        with web_of(size) as proxy:
            os.environ.update(SQUEAL_PROXY=proxy, SQUEAL_DB=f"{size}.db")
            for name, arguments in commands(size).items():
                status, text, taken, megabytes = run(*arguments)
                show(f"{size:,} pages: {name}", f"{taken:.1f} s, {megabytes:,.0f} MB", text[-200:] * bool(status))


def beyond_limits(server):
    """For each limit, a command that crosses it and words that it must answer with."""

    def page(reply, select="verdict, error FROM page", key="url"):
        server.pages[url := f"http://a.test/{len(server.pages)}"] = reply
        return "query", f"SELECT {select} WHERE {key} = '{url}'", "--timeout", 20

    def file(name, data):
        Path(name).write_bytes(data)
        return name

    def sparse(name, size):
        with Path(name).open("wb") as out:
            out.truncate(size)
        return name

    def endless(handler):
        handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        while True:
            handler.wfile.write(b"x" * 65536)

    bomb = gzip.compress(b" " * 100_000_000) * 50
    with zipfile.ZipFile("bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/workbook.xml", " " * 300_000_000)
    server.pages |= {f"http://r.test/{n}": redirect(f"/{n + 1}") for n in range(99)}
    server.pages["http://s.test/sitemap.xml"] = Reply(gzip.compress(b"http://s.test/a\n") + bomb)
    entities = '<!DOCTYPE xbel [<!ENTITY a "x">' + "".join(
        f'<!ENTITY {"a" * n}a "{f"&{chr(97) * n};" * 9}">' for n in range(1, 12)
    )
    counting = "WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n, page"
    reopened = "".join(f"<b id={n}>" for n in range(500)) + "<p>x" * 2_000_000
    return {
        "maxpage, an endless body": (page(endless), "too_big"),
        "maxpage, 5 GB in gzip": (page(Reply(bomb, headers={"Content-Encoding": "gzip"})), "too_big"),
        "a parser's memory": (page(f"<p>{reopened}"), "too_big"),
        "a header of 1 MB": (page(Reply(headers={"X": "x" * 1_000_000})), "error"),
        "redirects": (("query", "SELECT error FROM page WHERE url = 'r.test/0'"), "more than 20"),
        "nesting": (page("<div>" * 1_000_000 + "deep", "text FROM page"), "deep"),
        "a page's URLs": (
            page(
                f'<base href="/{"x" * 500_000}/">' + "<a href=a>" * 500_000,
                "count(*) < 500 AS cut FROM link",
                "source_url",
            ),
            "cut\n1",
        ),
        "a page's cells": (
            page("<table>" + "<tr><td colspan=1000 rowspan=9>x" * 9000, "count(*) <= 2e6 AS cut FROM cell"),
            "cut\n1",
        ),
        "a sitemap of 5 GB": (("query", "SELECT url FROM sitemap WHERE site = 's.test'"), "50 MB"),
        "a statement's length": (("run", file("long.sql", b"SELECT 1" + b" + 1" * 200_000)), "500,000"),
        "brackets": (("query", "SELECT " + "(" * 5000 + "1" + ")" * 5000), "100"),
        "recursion in SQL": (("query", counting), "has not ended"),
        "recursion in procedures": (("query", "DEFPROC p() p(); ENDPROC; p()"), "recursion limit"),
        "a regular expression": (("query", f"SELECT '{'a' * 60}!' REGEXP '^(a|aa|a?a)+\\1$'"), "took over"),
        "a value of 3 GB": (("query", "SELECT length(zeroblob(3e9))"), "too big"),
        "a table's file": (("import", sparse("large.csv", 600_000_000)), "500 MB"),
        "a table's columns": (("import", file("wide.csv", b"a," * 50_000)), "2,000"),
        "a workbook's packing": (("import", "bomb.xlsx"), "unpack"),
        "a WARC header of 5 GB": (("import", file("a.warc.gz", gzip.compress(b"WARC/1.0\r\nX: ") + bomb)), "longer"),
        "a file to check": (("check", sparse("large.md", 200_000_000), "--offline"), "100 MB"),
        "a file of bookmarks": (("bookmarks", "import", sparse("large.html", 300_000_000)), "200 MB"),
        "packed bookmarks": (("bookmarks", "import", file("a.jsonlz4", b"mozLz40\0\xff\xff\xff\x7f")), "200 MB"),
        "XML entities": (("bookmarks", "import", file("a.xbel", f"{entities}]><xbel/>".encode())), "entit"),
        "folders": (("bookmarks", "import", file("deep.html", b"<DL>" + b"<DT><H3>x</H3><DL>" * 99_999)), "100"),
    }


def limits(_):
    with Server() as server:
        os.environ.update(SQUEAL_PROXY=server.url, SQUEAL_DB="limits.db")
        for name, (arguments, words) in beyond_limits(server).items():
            _, text, taken, megabytes = run(*arguments, cap=MEMORY_CAP)
            show(name, f"{taken:.1f} s, {megabytes:,.0f} MB", "" if words in text else f"WRONG: {text[-300:]!r}")


def main():
    parts = {part.__name__: part for part in (together, sizes, limits)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--pages", type=int, default=5000, help="the usual size")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ.update(SQUEAL_DELAY="0", XDG_CONFIG_HOME=folder)
        for name in arguments.parts:
            parts[name](arguments.pages)


if __name__ == "__main__":
    main()
