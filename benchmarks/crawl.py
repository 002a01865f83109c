"""Crawl Debian's openjdk-17-doc from nginx, beside Scrapy, wget2 and spider-rs. A peer that is missing is left out."""

import argparse
import importlib.util
import shutil
import sqlite3
import statistics
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.common import SQUEAL, command, seconds, show
from tests.nginx import serving

SITE = Path("/usr/share/doc/openjdk-17-doc/api").resolve()

AS_A_QUERY = """WITH RECURSIVE site(url) AS (SELECT url(?1) UNION
    SELECT dest_url FROM site JOIN link ON source_url = site.url WHERE dest_url LIKE directory(?1) || '%')
SELECT count(*) FROM site"""

SCRAPY = """
import scrapy
from scrapy.linkextractors import LinkExtractor

class Site(scrapy.Spider):
    name, start_urls, allowed_domains, extractor = "site", [{start!r}], ["127.0.0.1"], LinkExtractor()
    custom_settings = dict(CONCURRENT_REQUESTS=32, CONCURRENT_REQUESTS_PER_DOMAIN=32, DOWNLOAD_DELAY=0,
                           TELNETCONSOLE_ENABLED=False, LOG_LEVEL="ERROR", CLOSESPIDER_PAGECOUNT={pages})

    def parse(self, response):
        if isinstance(response, scrapy.http.HtmlResponse):
            for link in self.extractor.extract_links(response):
                yield dict(source=response.url, dest=link.url, anchor=link.text)
                if link.url.startswith({root!r}):
                    yield response.follow(link.url.partition("#")[0])
"""

SPIDER_RS = """
const {{ Website }} = require("@spider-rs/spider-rs");
new Website({start!r}).withWhitelistUrl([{root!r}]).build().crawl();
"""


def crawlers(root, folder, options):
    start, store = f"{root}index.html", ["--db", folder / "web.db", "--per-host", 32]
    yield "squeal crawl", command(SQUEAL, "crawl", start, *store)
    query = ["-p", start, "--max-fetches", 20_000, "--db", folder / "query.db", "--per-host", 32]
    yield "squeal query, recursive", command(SQUEAL, "query", AS_A_QUERY, *query)
    if shutil.which("wget2"):
        wget = ["wget2", "-q", "-r", "-l", 0, "--max-threads", 8, "--no-proxy", "-P", folder / "wget", start]
        yield "wget2, 8 threads", command("sh", "-c", '"$@" || test $? = 8', "sh", *wget)  # 8: some link is dead
    if options.spider_rs:
        yield "spider-rs", command("node", "-e", SPIDER_RS.format(start=start, root=root), cwd=options.spider_rs)
    if importlib.util.find_spec("scrapy") and options.scrapy_pages:
        (folder / "spider.py").write_text(SCRAPY.format(start=start, root=root, pages=options.scrapy_pages))
        yield "Scrapy", command(sys.executable, "-m", "scrapy", "runspider", "spider.py", "-O", "links.csv", cwd=folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="of each but Scrapy, which runs once")
    parser.add_argument("--spider-rs", type=Path, metavar="FOLDER", help="where npm installed @spider-rs/spider-rs")
    parser.add_argument("--scrapy-pages", type=int, default=20_000, help="stop Scrapy after this many; 0 leaves it out")
    options, rates = parser.parse_args(), {}
    with serving(SITE) as nginx:
        for run in range(options.runs):
            with tempfile.TemporaryDirectory() as name:
                for label, crawl in crawlers(f"{nginx.url}/", Path(name), options):
                    if label != "Scrapy" or run == 0:
                        before = len(nginx.requests())
                        taken = seconds(crawl)
                        pages = len({path for path in nginx.requests()[before:] if path.endswith(".html")})
                        rates.setdefault(label, []).append((pages / taken, pages))
                store_size = Path(name, "web.db").stat().st_size
                with closing(sqlite3.connect(Path(name, "web.db"))) as store:
                    (links,) = store.execute("SELECT count(*) FROM squeal_link").fetchone()
    ours = statistics.median(rate for rate, _ in rates["squeal crawl"])
    for label, runs in rates.items():
        rate = statistics.median(rate for rate, _ in runs)
        show(f"{label}: {runs[0][1]:,} pages", f"{rate:,.0f} pages/s", f"the crawl is {ours / rate:.2f} x this")
    html = sum(path.stat().st_size for path in SITE.rglob("*.html"))
    show(f"the store, with {links:,} links", f"{store_size / 1e6:.0f} MB", f"{store_size / html:.2f} x the HTML")


if __name__ == "__main__":
    main()
