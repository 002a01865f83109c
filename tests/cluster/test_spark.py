"""Importing, crawling and ranking on Spark."""

import gzip
import os
import signal
import threading
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

import pytest

import squeal
from squeal.cluster.hosts import dealt_to_tasks
from squeal.cluster.lake import Lake
from tests.cluster import ON_SPARK
from tests.cluster.archives import response, wat
from tests.server import Reply, redirect

pytestmark = ON_SPARK


def test_import(server, open_lake, connect, tmp_path):
    broken = bytearray(gzip.compress(response("http://a.test/broken", "x" * 500)))
    broken[-6] ^= 0xFF
    records = [
        response("http://a.test/", '<title>Old</title><a href="/dropped">x</a>', date="2023-01-01T00:00:00Z"),
        response("http://a.test/", '<title>Home</title><a href="/b#top">Ada Byron</a>'),
        response("http://a.test/", "Busy", status="503 Unavailable", date="2025-01-01T00:00:00Z"),
        response("http://a.test/old", status="301 Moved", header="Location: /"),
        response("http://a.test/lost", status="301 Moved", header="Location: /nowhere"),
    ]
    (tmp_path / "one.warc.gz").write_bytes(
        gzip.compress(records[0]) + broken + b"".join(map(gzip.compress, records[1:]))
    )
    links = [{"path": "A@/href", "url": "//a.test/b", "text": "Ada  Byron"}, {"path": "IMG@/src", "url": "i.png"}]
    server.pages["http://data.test/crawl-data/1.wat.gz"] = Reply(gzip.compress(wat("http://w.test/", links)))
    (tmp_path / "wat.paths.gz").write_bytes(gzip.compress(b"crawl-data/1.wat.gz\r\ncrawl-data/absent.wat.gz\n"))
    lake = open_lake((tmp_path / "a lake").as_uri(), allow_partial=True)  # a URI, so through Hadoop's client

    done = lake.import_archives([tmp_path / "one.warc.gz", tmp_path / "wat.paths.gz"], base="http://data.test")
    assert (done.files, done.pages, done.links, done.skipped.total()) == (2, 4, 2, 1)
    assert list(done.damaged) == [str(tmp_path / "one.warc.gz")]
    assert done.unread == {"http://data.test/crawl-data/absent.wat.gz": "HTTP Error 404 Not Found"}
    assert lake.execute("SELECT url, final_url, verdict, title FROM page ORDER BY url").fetchall() == [
        ("http://a.test/", "http://a.test/", "ok", "Home"),
        ("http://a.test/lost", "http://a.test/nowhere", "error", None),
        ("http://a.test/old", "http://a.test/", "ok", "Home"),
        ("http://w.test/", "http://w.test/", "ok", None),
    ]
    helped = connect(helpers="lake", lake=tmp_path / "a lake", offline=True)
    backlinks = "SELECT source_url, anchor FROM rlink WHERE dest_url = 'a.test/b' ORDER BY 1"
    assert helped.execute(backlinks).fetchall() == [("http://a.test/", "Ada Byron"), ("http://w.test/", "Ada Byron")]
    assert [found.url for found in helped.search("ada byron")] == ["http://a.test/b"]

    # The same captures under another name, and a WARC of what was known from a WAT file.
    (tmp_path / "two.warc").write_bytes(b"".join(records[:2]) + response("http://w.test/", '<a href="/c">C</a>'))
    again = lake.import_archives([tmp_path / "one.warc.gz", tmp_path / "two.warc"])
    assert (again.known_files, again.pages) == (1, 1)
    expected = [("http://a.test/", "http://a.test/b"), ("http://w.test/", "http://w.test/c")]
    assert lake.execute("SELECT source_url, dest_url FROM link ORDER BY 1").fetchall() == expected

    lake.compact()
    import pyarrow.dataset

    plain = pyarrow.dataset.dataset(tmp_path / "a lake/link").to_table(["source_url", "dest_url"]).to_pylist()
    assert sorted(tuple(row.values()) for row in plain) == expected
    assert helped.execute(backlinks).fetchall() == [("http://a.test/", "Ada Byron")]


def test_chains_of_redirects_end_as_in_the_store(server, web, lake):
    targets = {str(n): n + 1 for n in range(35)} | {"self": "self", "in": "a", "a": "b", "b": "c", "c": "a"}
    server.pages |= {f"http://a.test/{name}": redirect(f"/{target}") for name, target in targets.items()}
    server.pages["http://a.test/35"] = "<title>End</title>"
    starts = ", ".join(f"'a.test/{name}'" for name in (0, 14, 15, 32, "self", "in", "b"))  # 15 is just within the limit
    sql = f"""SELECT url, final_url, verdict, error, p.status, title, hop, from_url, to_url
        FROM page p JOIN redirect USING (url) WHERE url IN ({starts})"""
    expected = Counter(web.execute(sql))
    assert {row[3] for row in expected} == {None, "redirect loop", "more than 20 redirects"}
    assert Counter(lake.execute(sql)) == expected


def test_the_same_pagerank_from_an_exported_store(server, web, open_lake, tmp_path):
    def page(*targets):
        return "".join(f'<a href="{target}">x</a>' for target in targets)

    ring = [f"http://ring{n}.test/" for n in range(5)]
    server.pages |= {url: page(*ring) for url in ring}
    server.pages |= {f"http://a.test/{n}": page(*(f"/{m}" for m in range(n % 3, 9, 2)), "/old") for n in range(8)}
    server.pages |= {"http://a.test/8": '<a href="/1" rel="ugc nofollow">x</a>', "http://a.test/old": redirect("/8")}
    server.pages["http://b.test/"] = page("//a.test/3") + f'<div style="display:none">{"cheap otters " * 40}</div>'
    web.executemany("FETCH link(source_url = ?)", zip(list(server.pages)))
    assert {kind for (kind,) in web.execute("SELECT kind FROM spam_signal")} == {"link_exchange", "hidden_text"}
    web.export(tmp_path / "web.lake")
    lake = open_lake(tmp_path / "web.lake")
    assert lake.rank(limit=1)[0].url == web.rank(limit=1)[0].url
    scores = "SELECT url, score FROM pagerank"
    assert dict(lake.execute(scores)) == pytest.approx(dict(web.execute(scores)), abs=1e-10)
    pages = "SELECT url, final_url, title, text, md5, headers, fetched_at FROM page"
    assert Counter(lake.execute(pages)) == Counter(web.execute(pages))


def executors():
    """Those of this process's own Spark."""
    parents, found = {}, []
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            parents[int(folder.name)] = int((folder / "stat").read_text().rpartition(")")[2].split()[1])
            found += [int(folder.name)] * (b"CoarseGrainedExecutorBackend" in (folder / "cmdline").read_bytes())
        except OSError:
            continue
    return [pid for pid in found if parents.get(parents[pid]) == os.getpid()]


def jobs_so_far(spark):
    return spark.sparkContext._jsc.sc().dagScheduler().numTotalJobs()


def test_a_crawl_outlives_an_executor_and_stays_polite(spark, server, open_lake):
    hosts, delay = [f"http://h{n}.test" for n in range(4)], 0.25
    lock, killed, served = threading.Lock(), [], Counter()

    def leaf(request):
        with lock:
            served[request.path] += 1
            if served.total() == 16:
                killed.append(executors()[0])
                os.kill(killed[0], signal.SIGKILL)
        return '<a href="/">up</a> <a href="http://outside.test/">out</a> <a href="/no" rel="nofollow">no</a>'

    for host, other in zip(hosts, hosts[1:] + hosts[:1], strict=True):
        server.pages[f"{host}/"] = "".join(f'<a href="/{n}">x</a>' for n in (*range(12), "away"))
        server.pages[f"{host}/away"] = redirect(f"{other}/far")
        server.pages |= {f"{host}/{name}": leaf for name in (*range(12), "far")}
    lake = open_lake(delay=delay, per_host=1)

    before = jobs_so_far(spark)
    assert lake.crawl(hosts, max_pages=4) == (False, 1, 4, 52)
    assert jobs_so_far(spark) - before <= 25, "each job adds to the fixed cost of a round"
    assert lake.crawl(hosts) == (True, 1, 52, 0)
    assert killed
    assert max(served.values()) == 2, "the lost task's pages were fetched again"
    assert sorted(lake.execute("SELECT url, verdict FROM page")) == sorted((url, "ok") for url in server.pages)
    links = "SELECT count(*), count(DISTINCT source_url || ' ' || position) FROM link"
    assert lake.execute(links).fetchone() == (4 * 13 + 4 * 13 * 3,) * 2
    times = defaultdict(list)
    for request in server.log:
        times[request.target.split("/")[2]].append(request.time)
    assert len(times) == 4
    # A late thread in this server can shorten one gap, but not eight in a row.
    assert min(run[n + 8] - run[n] for run in times.values() for n in range(len(run) - 8)) > 7 * delay
    assert sum(b - a < delay / 2 for run in times.values() for a, b in pairwise(run)) <= 2


def test_a_host_that_throttles_costs_neither_its_pages_nor_its_frontier(server, web, open_lake, tmp_path):
    server.pages["http://a.test/"] = "<title>Kept</title>"
    web.execute("FETCH page(url = 'a.test')")
    web.export(tmp_path / "web.lake")
    server.pages["http://a.test/"] = Reply(status=429, headers={"Retry-After": "3600"})
    server.log.clear()
    lake = open_lake(tmp_path / "web.lake", max_age=0)
    assert lake.crawl("a.test").waiting == 1
    assert lake.execute("SELECT verdict FROM page WHERE url = 'a.test'").fetchall() == [("blocked",)]
    assert lake.execute("MSELECT title FROM page").fetchall() == [("Kept",)]
    assert server.requested == ["http://a.test/"]
    next((tmp_path / "web.lake/page").glob("*/part.parquet")).unlink()
    with pytest.raises(squeal.OperationalError, match="is damaged"):
        lake.execute("MSELECT title FROM page")


def test_tasks_get_about_as_many_urls_each(spark):
    hosts = "SELECT string(id) AS authority, sequence(1, id * id) AS urls FROM range(1, 25, 1, 1)"
    loads = spark.sql(f"SELECT sum(size(urls)) FROM ({dealt_to_tasks(hosts, 3, 4900)}) GROUP BY task").collect()
    assert len(loads) == 3
    assert max(loads)[0] < 1.05 * min(loads)[0]


def test_a_write_that_fails_in_one_table_leaves_nothing_in_any(spark, tmp_path):
    lake = Lake(spark, str(tmp_path / "lake"))
    with pytest.raises(Exception, match="no room"), lake.opened(may_be_new=True), lake.writing() as write:
        write.add("_followed", "SELECT 'http://a.test/' AS url")
        write.add("pagerank", "SELECT 'http://a.test/' AS url, raise_error('no room') AS score")
    assert lake.log.latest().tables == {}
    assert list(tmp_path.rglob("*.parquet")) == []


def test_a_folder_that_is_no_lake(open_lake, tmp_path):
    with pytest.raises(squeal.OperationalError, match="there is no lake"):
        open_lake().rank()
    with pytest.raises(squeal.OperationalError, match="holds other files"):
        open_lake(tmp_path).crawl("a.test")


def test_the_command(spark, server, cli):
    server.pages["http://a.test/"] = "<title>A</title>"
    status, out, err = cli(
        "cluster", "query", "SELECT title FROM page WHERE url = ?", "-p", "a.test", "--lake", "a [b]%"
    )
    assert (status, out) == (0, "title\nA\n")
    assert "1 fetched" in err
