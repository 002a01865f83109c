import gzip
import io
import random
import time
import zipfile
from contextlib import suppress
from itertools import permutations

import pytest

import squeal
from squeal.apps.archives import importing
from tests.archives import gzipped, http, moved, page, record, rows

TITLES = "SELECT substr(url, 15), title FROM page ORDER BY url"
VERSIONS = "SELECT title, substr(fetched_at, 9, 2) + 0 FROM page_version ORDER BY fetched_at"
VISITS = "SELECT * FROM squeal_visit"


def wacz(data):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as package:
        package.writestr("archive/data.warc.gz", data)
    return file.getvalue()


def arc():
    about, block = b"1 0 Test\nURL IP-address Archive-date Content-type Archive-length\n", http("<title>A</title>")
    start = b"filedesc://a.arc 0.0.0.0 20200101000000 text/plain %d\n%b\n" % (len(about), about)
    return start + b"http://a.test/a 0.0.0.0 20200101000000 text/html %d\n%b\n" % (len(block), block)


@pytest.mark.parametrize(
    "data",
    [
        page("a", "A"),
        gzipped(page("a", "A")),
        gzip.compress(page("a", "A") * 2),
        wacz(gzipped(page("a", "A"))),
        arc(),
        gzipped(arc()),
        record("<http://a.test/a>", b"<title>A</title>", kind="resource", Content_Type="text/html"),
        record("http://a.test/a", http(b"7\r\n<title>\r\n9;x\r\nA</title>\r\n0\r\n\r\n", Transfer_Encoding="chunked")),
        record("http://a.test/a", http("<title>A</title>", Transfer_Encoding="chunked", Content_Encoding="gzip")),
        record("http://a.test/a", b"HTTP/1.1 100 Continue\r\n\r\n" + http("<title>A</title>")),
    ],
    ids=["warc", "gz", "gz whole", "wacz", "arc", "arc gz", "resource", "chunked", "decoded already", "continue"],
)
def test_the_bytes_tell_the_format(data, cli, web, tmp_path):
    (tmp_path / "data.csv").write_bytes(data)
    status, _, err = cli("import", "data.csv")
    assert (status, "1 page from" in err) == (0, True)
    assert rows(web, "SELECT url, title, fetched_at FROM page") == [("http://a.test/a", "A", "2020-01-01 00:00:00.000")]


@pytest.mark.parametrize("seed", range(3))
def test_importing_gives_what_fetching_gives(seed, varied, connect, load, tmp_path):
    records = [record(url, http(reply.body, reply.status, **reply.headers)) for url, reply in varied.items()]
    random.Random(seed).shuffle(records)
    imported, fetched = connect(maxpage=5000, offline=True), connect(maxpage=5000, db=tmp_path / "live.db")
    load(*records, into=imported)
    for sql in (
        "SELECT url, final_url, status, verdict, error, title, md5, noindex FROM page WHERE url",
        "SELECT url, hop, from_url, status, to_url FROM redirect WHERE url",
        "SELECT source_url, anchor, dest_url FROM link WHERE source_url",
    ):
        sql += f" IN {tuple(varied)} ORDER BY 1, 2"
        assert rows(imported, sql) == rows(fetched, sql) != []
    before = rows(imported, VISITS)
    load(*records, into=imported)
    assert rows(imported, VISITS) == before


@pytest.mark.parametrize("titles", ["ABAA", "ABBA", "AABB"])
def test_versions_come_out_the_same_in_any_order_of_files(titles, connect, load, tmp_path):
    expected = [(title, day) for day, title in enumerate(titles, 1) if day == 1 or title != titles[day - 2]]
    for number, order in enumerate(permutations(range(4))):
        with connect(db=tmp_path / f"{number}.db") as web:
            for index in order:
                load(page("a", titles[index], index + 1), into=web)
            assert rows(web, VERSIONS) == expected, order
            assert rows(web, "SELECT title, checked_at FROM page") == [(titles[-1], "2020-01-04 00:00:00.000")]


def test_captures_in_one_second_keep_their_order(web, load):
    records = [moved("a", "/a"), page("a", "A"), page("b", "First"), page("b", "Second")]
    load(*records)
    before = rows(web, VISITS)
    load(*records)
    assert rows(web, VISITS) == before
    assert rows(web, TITLES) == [("a", "A"), ("b", "Second")]


def test_a_redirect_lands_on_the_capture_nearest_in_time(web, load):
    load(page("new", "Early", 1), page("new", "Late", 20), moved("a", "/new", 2), moved("b", "/new", 19))
    assert rows(web, TITLES) == [("a", "Early"), ("b", "Late"), ("new", "Late")]


def test_a_missing_target_is_an_error_until_it_is_imported(web, load):
    load(moved("a", "/b"))
    assert rows(web, "SELECT final_url, status, verdict, error FROM page") == [
        ("http://a.test/b", None, "error", "the redirect's target is not in the archive")
    ]
    load(moved("b", "/c"), page("c", "C"))
    assert rows(web, TITLES) == [("a", "C"), ("b", "C"), ("c", "C")]
    assert rows(web, "SELECT source_url FROM link") == [("http://a.test/c",)]


@pytest.mark.parametrize("same_file", [True, False])
def test_revisits_take_their_originals_bodies(same_file, web, load):
    original = page("a", "A", WARC_Payload_Digest="sha1:AAAA")
    by_date = {"WARC-Refers-To-Target-URI": "http://a.test/a", "WARC-Refers-To-Date": "2020-01-01T00:00:00Z"}
    revisits = [
        record("http://a.test/b/", http(), 2, "revisit", WARC_Payload_Digest="sha1:AAAA"),
        record("http://a.test/c", http(), 2, "revisit", **by_date),
        record("http://a.test/a", b"", 3, "revisit", WARC_Profile="x/revisit/server-not-modified"),
        record("http://a.test/a", http(status=304), 4),
        record("http://a.test/a", http(), 5, "revisit", WARC_Payload_Digest="sha1:BBBB"),
    ]
    if not same_file:
        load(original)
    result = load(*revisits, original * same_file)
    assert list(result.skipped.values()) == [1]
    assert rows(web, TITLES) == [("a", "A"), ("b/", "A"), ("c", "A")]
    assert rows(web, "SELECT status, date(checked_at) FROM page WHERE url = 'a.test/a'") == [(200, "2020-01-04")]
    assert rows(web, "SELECT dest_url FROM link WHERE source_url = 'a.test/b/'") == [("http://a.test/b/next",)]


def test_what_is_not_a_page_is_counted(web, load):
    result = load(
        record("dns:a.test", b"1.2.3.4"),
        page("a", "A"),
        page("a", "Posted", 2, WARC_Record_ID="<1>"),
        record("http://a.test/a", b"POST /a HTTP/1.1\r\n\r\n", 2, "request", WARC_Concurrent_To="<1>"),
        record("http://a.test/a", http("<ti", 206, Content_Range="bytes 0-2/90"), 3),
        page("a", "Undated", WARC_Date="soon"),
        page("a", "Future", WARC_Date="2999-01-01T00:00:00Z"),
        page("cut", "Cut", WARC_Truncated="length"),
        page("odd", "Odd", Squeal_Visit='{"url": 3}'),
    )
    assert (result.pages, sorted(result.skipped.values())) == (3, [1, 1, 1, 2])
    assert rows(web, TITLES) == [("a", "A"), ("cut", None), ("odd", "Odd")]


@pytest.mark.parametrize(
    "data",
    [
        page("a", "A") + page("b", "B")[:-9],
        page("a", "A") + b"rubbish",
        gzipped(page("a", "A"), page("b", "B"))[:-30],
        gzipped(page("a", "A"), page("b", "B"))[:-8] + bytes(8),
        wacz(page("a", "A") + page("b", "B")[:40]),
    ],
    ids=["cut", "rubbish", "gz cut", "gz sum", "wacz"],
)
def test_a_damaged_tail_keeps_what_came_before(data, cli, web, load):
    with pytest.raises(squeal.PartialAnswer, match="damaged after 1 record"):
        load(data)
    status, _, err = cli("import", "archive")
    assert (status, "could be read are kept" in err) == (3, True)
    assert rows(web, TITLES) == [("a", "A")]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (record("http://a.test/", b"text", kind="conversion"), "WET"),
        (record("http://a.test/", b"{}", kind="metadata", Content_Type="application/json"), "WAT"),
        (record("", b"", kind="warcinfo"), "no response or resource"),
        (page("a", "A")[:-9], "cut short"),
        (wacz(page("a", "A"))[:-30], "corrupt"),
        (b"url\na.test\n", "not a WARC"),
    ],
    ids=["wet", "wat", "empty", "cut", "wacz", "table"],
)
def test_a_file_without_pages_is_refused(data, reason, load):
    with pytest.raises(squeal.DataError, match=reason):
        load(data)


def test_any_damage_is_an_error_of_ours(load):
    generator = random.Random(1)
    plain = moved("b", "/a") + page("a", "A") + record("http://a.test/a", http(status=304), 2)
    for _ in range(300):
        data = bytearray(generator.choice([plain, gzipped(plain), wacz(plain), arc()]))
        for _ in range(3):
            data[generator.randrange(len(data))] = generator.randrange(256)
        with suppress(squeal.DataError, squeal.PartialAnswer):
            load(data)


def test_stopping_keeps_what_was_read(web, load, monkeypatch):
    add = importing.write_captures
    monkeypatch.setattr(importing, "write_captures", lambda *given: (add(*given), web.cancel(), time.sleep(0.15)))
    with pytest.raises(squeal.Cancelled):
        load(moved("", "/0"), *(page(number, "A") for number in range(20_000)))
    assert 100 < rows(web, "SELECT count(*) FROM page")[0][0] < 20_000
    assert rows(web, TITLES)[0] == ("", "A")
