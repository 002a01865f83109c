"""JSON, XML and feeds that are gzip files, come a value to a line, or have the type of something else."""

import gzip
import json

import pytest

from squeal.document import gzipped
from tests.server import Reply

URL = "http://a.test/data"
ARRAY = b'[{"a": 1}, {"a": 2}]'
LINES = b'{"a": 1}\r\n\r\n{"a": 2}\r\n'
RSS = "<rss><channel><item><title>Café</title></item></channel></rss>".encode()


def ask(server, web, sql, body, content_type="application/gzip"):
    server.pages[URL] = Reply(body, headers={"Content-Type": content_type})
    cursor = web.execute(sql, (URL,))
    return [value for (value,) in cursor], " ".join(cursor.notices)


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (gzip.compress(ARRAY), "application/gzip"),
        (gzip.compress(LINES), "application/json"),
        (LINES, "application/x-ndjson"),
        (ARRAY, "application/pdf"),
    ],
    ids=["gzip", "gzipped lines", "lines", "called a PDF"],
)
def test_records(server, web, body, content_type):
    fields, notices = ask(server, web, "SELECT fields FROM record WHERE url = ?", body, content_type)
    assert (list(map(json.loads, fields)), notices) == (json.loads(ARRAY), "")


@pytest.mark.parametrize(
    "sql",
    ["SELECT title FROM feed_entry WHERE feed_url = ?", "SELECT xpath(contents, '//title') FROM page WHERE url = ?"],
)
def test_a_gzipped_feed(server, web, sql):
    assert ask(server, web, sql, gzip.compress(b'<?xml version="1.0"?>' + RSS)) == (["Café"], "")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("text", ['{"a": "l\u2019été"}', '<?xml version="1.0"?><a>l\u2019été</a>'], ids=["json", "xml"])
def test_a_claim_of_latin_1_is_believed_unless_the_bytes_are_utf_8(server, web, text, encoding):
    sql = "SELECT contents FROM page WHERE url = ?"
    assert ask(server, web, sql, text.encode(encoding), "text/plain; charset=ISO-8859-1") == ([text], "")


@pytest.mark.parametrize(
    ("body", "cause"),
    [(gzip.compress(ARRAY)[:-6], "incomplete gzip"), (gzip.compress(ARRAY * 9), "more than the limit")],
    ids=["cut", "large"],
)
def test_a_fault_in_unpacking_is_told(server, web, monkeypatch, body, cause):
    monkeypatch.setattr(gzipped, "MAX_TEXT_BYTES", 100)
    contents, notices = ask(server, web, "SELECT contents FROM page WHERE url = ?", body)
    assert contents == [None]
    assert cause in notices
