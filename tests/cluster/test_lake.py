"""What needs no Spark: the lake's files, the helper, and reading archives."""

import gzip
import json
import shutil
import time

import pyarrow
import pytest

import squeal
from squeal.cluster.fetch_task import FetchTask
from squeal.cluster.sources import list_sources
from squeal.formats.archives.records import Record
from squeal.formats.archives.salvage import salvage_archive
from squeal.formats.archives.wat import read_wat
from squeal.formats.lake import layout
from squeal.formats.lake.commits import Batch, Log, folder_of
from squeal.formats.lake.files import ArrowFiles
from squeal.net.redirects import MAX_REDIRECTS
from squeal.net.transport import open_http
from squeal.settings import Settings
from squeal.store.database import now
from tests.cluster.archives import response, wat
from tests.server import redirect

LIST = '<title>Staff</title><h2>People</h2><ul><li><a href="http://ada.test/">Ada Byron</a><li><a href="/bob">Bob</a>'


@pytest.fixture
def laptop(server, web, connect, tmp_path, monkeypatch):
    """An empty store, with a lake of what `web` holds."""
    monkeypatch.setattr(layout, "ROWS_IN_BUCKET", 1)
    server.pages |= {"http://dept.test/": LIST, "http://ada.test/": "<title>Ada Byron</title>"}
    web.execute("FETCH link(source_url = 'dept.test')")
    assert web.export(tmp_path / "web.lake").counts == {"page": 1, "link": 2, "redirect": 0}
    return lambda **settings: connect(
        db=tmp_path / "new.db", helpers="local,lake", lake=tmp_path / "web.lake", **settings
    )


def test_backlinks_work_offline_and_fold_spellings(laptop):
    sql = "SELECT source_url, anchor, helper FROM rlink WHERE dest_url = 'https://ada.test'"
    assert laptop(offline=True).execute(sql).fetchall() == [("http://dept.test/", "Ada Byron", "lake")]


def test_similar_draws_on_it(laptop):
    assert [page.url for page in laptop().similar("ada.test", "sibs")] == ["http://dept.test/bob"]


def test_homepage_draws_on_it(laptop):
    assert [page.url for page in laptop().homepage("Ada Byron")] == ["http://ada.test/"]


def test_moved_draws_on_it(server, laptop):
    server.pages["http://dept.test/"] = LIST.replace("/bob", "/people/bob")
    server.pages["http://dept.test/people/bob"] = "<title>Bob</title>"
    assert [move.url for move in laptop().moved("dept.test/bob", method="referrers")] == ["http://dept.test/people/bob"]


def test_a_lake_that_is_damaged_too_new_or_missing(laptop, tmp_path):
    shutil.rmtree(tmp_path / "web.lake/_label")
    with pytest.raises(squeal.PartialAnswer, match=r"damaged: _label/batch=\S+ is missing"):
        laptop().search("Bob")
    (commit,) = (tmp_path / "web.lake/_commits").iterdir()
    commit.write_text(json.dumps(json.loads(commit.read_text()) | {"format": 2}))
    with pytest.raises(squeal.PartialAnswer, match="newer release"):
        laptop().search("Bob")
    commit.unlink()
    with pytest.raises(squeal.PartialAnswer, match="there is no lake"):
        laptop().search("Bob")


def test_export_replaces_nothing(web, tmp_path):
    assert web.export(tmp_path / "a.lake").counts["page"] == 0
    with pytest.raises(squeal.ProgrammingError, match="new or empty folder"):
        web.export(tmp_path / "a.lake")


def test_of_two_writers_one_commits_and_the_other_leaves_nothing(tmp_path):
    log = Log(ArrowFiles(str(tmp_path)))
    first, second = (log.latest(may_be_new=True).following() for _ in range(2))
    for commit in (first, second):
        commit.tables["page"] = {(batch := commit.new_batch()): Batch(0)}
        (tmp_path / folder_of("page", batch)).mkdir(parents=True)
    log.add(first)
    with pytest.raises(squeal.OperationalError, match="one writer at a time"):
        log.add(second)
    log.sweep(second, ["page"])
    log.sweep(first, ["page"])
    assert log.latest() == first
    assert [path.name for path in (tmp_path / "page").iterdir()] == [f"batch={next(iter(first.tables['page']))}"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("damage", ["length", "junk", "bits"])
def test_records_after_a_bad_one_are_read(tmp_path, pack, damage):
    one, two, three = (response(f"http://a.test/{n}", "text " * 50) for n in range(3))
    bad = {
        "length": pack(two.replace(b"Content-Length: ", b"Content-Length: x")),
        "junk": b"\x1f\x8b\x08 junk\n" * 3,
        "bits": pack(two)[:2] + b"\xff" * 30 + pack(two)[32:],
    }[damage]
    (tmp_path / "a").write_bytes(pack(one) + pack(one) + bad + pack(three))
    items = list(salvage_archive(tmp_path / "a", 10_000))
    assert [item.fields["warc-target-uri"][-1] for item in items if isinstance(item, Record)] == ["0", "0", "2"]
    assert len(items) == 4


def test_a_record_that_is_cut_short_does_not_swallow_the_next(tmp_path):
    one, two, three = (response(f"http://a.test/{n}", "text " * 50) for n in range(3))
    (tmp_path / "a").write_bytes(one + two[:-100] + three + one)
    items = salvage_archive(tmp_path / "a", 10_000)
    assert [item.fields["warc-target-uri"][-1] if isinstance(item, Record) else None for item in items] == [
        "0",
        None,
        "2",
        "0",
    ]


def test_damage_inside_one_long_gzip_member_is_not_passed_over(tmp_path):
    page = response("http://a.test/", "text " * 50)
    (tmp_path / "a").write_bytes(gzip.compress(page + b"junk\r\n" + page * 1000))
    assert [type(item) for item in salvage_archive(tmp_path / "a", 10_000)].count(Record) == 1001
    (tmp_path / "a").write_bytes(gzip.compress(page * 1000)[:-100])
    with pytest.raises(squeal.DataError, match="in one piece"):
        list(salvage_archive(tmp_path / "a", 10_000))


def test_an_executor_takes_a_host_over_politely(server):
    def host(name, paused_for):
        note = {
            "origin": f"http://{name}",
            "robots": "",
            "robots_at": now(),
            "paused_until": now() + paused_for * 10**6,
        }
        return {"authority": name, "urls": [f"http://{name}/"], "notes": [note]}

    server.pages["http://open.test/"] = redirect("http://other.test/")
    batch = pyarrow.RecordBatch.from_pylist([host("open.test", 0), host("resting.test", 3600)])
    began = time.monotonic()
    task = FetchTask(Settings(proxy=server.url, delay=1), frozenset(), None)
    rows = [row for found in task([batch]) for row in found.to_pylist()]
    assert [(request.target, request.time - began >= 1) for request in server.log] == [("http://open.test/", True)]
    assert {row["url"]: (row["verdict"], row["next_url"]) for row in rows if row["id"]} == {
        "http://open.test/": ("ok", "http://other.test/"),
        "http://resting.test/": ("blocked", None),
    }
    assert max(row["paused_until"] or 0 for row in rows) > now() + 3000 * 10**6


def test_an_executor_follows_redirects_on_its_host_through_the_transport_that_it_is_given(server):
    class Recording:
        def __init__(self, settings):
            self.inner = open_http(settings)

        async def send(self, request, on_connected):
            sent.append(request)
            return await self.inner.send(request, on_connected)

        async def close(self):
            await self.inner.close()

    sent = []
    server.pages |= {f"http://a.test/{number}": redirect(f"/{number + 1}") for number in range(50)}
    server.pages |= {"http://a.test/loop": redirect("/back"), "http://a.test/back": redirect("/loop")}
    hosts = [{"authority": "a.test", "urls": ["http://a.test/0", "http://a.test/loop"], "notes": None}]
    task = FetchTask(Settings(proxy=server.url, delay=0), frozenset(), None, Recording)
    rows = [row for found in task([pyarrow.RecordBatch.from_pylist(hosts)]) for row in found.to_pylist() if row["id"]]
    assert sorted(row["url"] for row in rows) == sorted(server.requested)
    assert len(rows) == MAX_REDIRECTS + 1 + 2
    assert len(sent) == len(server.log)


def read(tmp_path, data):
    (tmp_path / "a").write_bytes(data)
    (record,) = salvage_archive(tmp_path / "a", 10_000)
    return read_wat(record, 2**62)


def test_a_wat_record_gives_the_links_of_its_page(server, web, tmp_path):
    server.pages[
        "http://a.test/"
    ] = """<base href="/docs/"><a href="x?a=1&amp;b=2&copy=3#top" rel="NoFollow">R&amp;D</a>
        <img src="i.png"><map><area href="mailto:a@a.test" alt="Write"></map>"""
    links = [
        {"path": "A@/href", "url": "x?a=1&amp;b=2&copy=3#top", "rel": "NoFollow", "text": "R&amp;D"},
        {"path": "IMG@/src", "url": "i.png"},
        {"path": "AREA@/href", "url": "mailto:a@a.test", "alt": "Write"},
    ]
    expected = web.execute("SELECT dest_url, anchor, fragment, rel FROM link WHERE source_url = 'a.test'").fetchall()
    assert read(tmp_path, wat("http://a.test/", links, {"Base": "/docs/"})).links == expected


def test_other_wat_records(tmp_path):
    metas = {"Metas": [{"name": "robots", "content": "max-image-preview:none"}]}
    assert read(tmp_path, wat("http://a.test/", (), metas, headers={"X-Robots-Tag": "nofollow"}))[3:5] == (False, True)
    assert read(tmp_path, wat("http://a.test/", kind="request")) is None
    assert read(tmp_path, wat("http://a.test/", status="301", headers={"location": "/b"})).reply.location.endswith("/b")
    assert read(tmp_path, wat("http://a.test/", links=[1])).reason == "a WAT record that cannot be read"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_list_of_paths(tmp_path, encoding):
    (tmp_path / "here.warc").touch()
    (tmp_path / "list.txt").write_text("crawl-data/x.wat.gz\r\n\r\n here.warc \r\ns3://b/y.warc.gz", encoding)
    assert list(list_sources([str(tmp_path / "list.txt")], None, Settings())) == [
        "https://data.commoncrawl.org/crawl-data/x.wat.gz",
        str(tmp_path / "here.warc"),
        "s3://b/y.warc.gz",
    ]
    with pytest.raises(squeal.ProgrammingError, match="offline"):
        list_sources([str(tmp_path / "list.txt")], None, Settings(offline=True))


def test_mistakes_are_reported_before_spark_starts(cli):
    assert "name the lake" in cli("cluster", "rank")[2]
    assert "cannot read" in cli("cluster", "import", "absent.warc", "--lake", "x")[2]
    assert "no such column" in cli("cluster", "query", "SELECT titel FROM page", "--lake", "x")[2]
