"""Keep a store and a lake as this version writes them, with what they answer. It needs Spark.

python -m tests.release.freeze NAME
"""

import json
import os
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import squeal
from squeal import cluster
from squeal.apps import RELATIONS
from squeal.formats.lake.layout import TABLES
from tests.cluster.archives import response
from tests.pdfs import pdf, text
from tests.server import Reply, Server, redirect

SEA = "otter kelp urchin tide fur dive shellfish coast pup raft"
PAGES = {
    "http://a.test/": """<html lang=en><title>Café 川</title><meta name=description content=Home>
        <h1>Top</h1><img src=i.png>
        <ul><li><a href=1#x rel=me>One</a><li><a href=2>Two</a><li><a href=old>Old</a><li><a href=gone>Gone</a></ul>
        <table><tr><th>N<tr><td>1</table>""",
    "http://a.test/1": f"<title>One</title><p>{SEA} one <a href=3>Three</a>",
    "http://a.test/2": f"<title>Two</title><p>two {SEA[::-1]} {SEA}",
    "http://a.test/3": f"<title>Three</title><p>{SEA} and three more words",
    "http://a.test/old": redirect("/2", 301),
    "http://a.test/sitemap.xml": "<urlset><url><loc>http://a.test/1</loc><lastmod>2020</lastmod></url></urlset>",
    "http://a.test/paper.pdf": Reply(
        pdf(text(72, 700, "Kelp grows fast")), headers={"Content-Type": "application/pdf"}
    ),
    "http://a.test/api": Reply('{"error": "no"}', status=422, headers={"Content-Type": "application/json"}),
    "http://a.test/price": ["<title>4</title>", "<title>5</title>"],
    "http://find.test/search": Reply(json.dumps({"results": [{"url": "http://far.test/", "title": "Far"}]})),
}
BOOKMARKS = """<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><DT><H3>Sea/Shore</H3><DD>About it<DL><HR>
<DT><A HREF="http://a.test/1#x" ADD_DATE="1600000000" TAGS="a,b" ICON="data:,">Mine</A><DD>A note</DL></DL>"""
UNBOUND = """page link redirect resource cell metadata header page_version rcontains relevance bookmark recommendation
    urls bookmark_entry watch watch_change finding page_change error_body"""
OWN = [
    "SELECT * FROM mine",
    "SELECT * FROM titled",
    "SELECT url, lastmod FROM sitemap WHERE site = 'a.test'",
    "SELECT url FROM rcontains WHERE value = 'three' AND helper = 'local'",
    "SELECT text FROM page WHERE url = 'a.test/paper.pdf'",
    "SELECT url FROM passage WHERE query = 'how fast does kelp grow' AND rank = 1",
    "SELECT semantic_similarity('a.test/1', 'a.test/2') > 0",
]


def write_store(settings):
    Path("old.warc").write_bytes(response("http://a.test/1", "<title>Before</title>"))
    Path("marks.html").write_text(BOOKMARKS)
    Path("kinds.csv").write_text("url,category\na.test/1,Sea/Fur\na.test/2,Sea/Weed\na.test/3,Land\n")
    with squeal.connect("web.db", helpers="local,searxng", searxng_url="http://find.test", **settings) as web:
        web.import_archive("old.warc")
        web.crawl("a.test")
        web.crawl("a.test", topic="otter kelp", max_pages=2)
        web.execute("CREATE TABLE mine AS SELECT url_id('a.test/1') AS id, 'é' AS text, 1.5 AS number")
        web.execute("CREATE VIEW titled AS SELECT url, title FROM mine JOIN page ON url_id = id")
        web.search("far")
        web.similar("a.test/1")
        web.study_locality("kinds.csv")
        web.import_bookmarks("marks.html")
        web.rate_recommendation(web.recommend()[0].url, "add")
        web.execute("SELECT 1 FROM page WHERE url IN ('a.test/paper.pdf', 'a.test/api')")
        web.ask("kelp")
        web.audit("a.test")
        for _ in range(2):
            web.watch("SELECT url, title FROM page WHERE url = 'a.test/price'", "url", name="price")
        web.schedule_watch("price", 3600)
        web.save_query("titles", "SELECT title FROM page")
        web.approve_peers("127.0.0.1:8996")
    columns = {relation.name: [f'"{column.name}"' for column in relation.columns] for relation in RELATIONS}
    queries = [f"SELECT {', '.join(columns[name])} FROM {name}" for name in UNBOUND.split()] + OWN
    with squeal.connect("web.db", offline=True) as web:
        return {sql: web.execute(sql).fetchall() for sql in queries}


def write_lake(server, settings):
    """With several batches, a superseded page and an unfinished crawl."""
    with cluster.connect("web.lake", "local[2]", db="unused.db", max_age=0, **settings) as lake:
        lake.crawl("a.test", max_pages=5)
        server.pages["http://a.test/1"] += " <a href=2>Later</a>"
        lake.execute("SELECT title FROM page WHERE url = 'a.test/1'")
        lake.rank()
        public = {relation.name: {column.name for column in relation.columns} for relation in RELATIONS}
        tables = {name: [one for one in TABLES[name] if one in public[name]] for name in TABLES if name in public}
        queries = [f"MSELECT {', '.join(columns)} FROM {name}" for name, columns in tables.items()]
        return {sql: lake.execute(sql).fetchall() for sql in queries}


def main(name):
    target = Path(__file__).with_name(f"{name}.zip").absolute()
    assert not target.exists(), "a sample is never rewritten"
    os.environ |= {"SQUEAL_HELPERS": "local", "SQUEAL_MODEL": "none"}
    with tempfile.TemporaryDirectory() as folder, chdir(folder), Server(dict(PAGES)) as server:
        settings = {"proxy": server.url, "delay": 0}
        answers = {"store": write_store(settings), "lake": write_lake(server, settings)}
        assert all(rows for found in answers.values() for rows in found.values())
        Path("kept").mkdir()
        Path("kept/answers.json").write_text(json.dumps(answers))
        for kept in ("web.db", "web.lake"):
            shutil.move(kept, "kept")
        shutil.make_archive(target.with_suffix(""), "zip", "kept")


if __name__ == "__main__":
    main(sys.argv[1])
