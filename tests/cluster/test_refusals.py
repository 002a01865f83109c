"""What a lake cannot answer is refused by name, before Spark starts."""

import pickle
from contextlib import closing

import pytest

import squeal
from squeal import cluster
from squeal.cluster.importing import ImportTask

pytest.importorskip("pyspark")

REFUSED = [
    ("SELECT name FROM tag WHERE url = 'a.test'", "but not tag"),
    ("SELECT url_id FROM page WHERE url = 'a.test'", "no ids"),
    ("SELECT url(status) FROM page", "no ids"),
    ("SELECT coalesce(status, title) FROM page WHERE url = 'a.test'", "both text and numbers"),
    ("SELECT value FROM page, json_each(headers) WHERE url = 'a.test'", "json_each"),
    ("CREATE TABLE t AS SELECT title FROM page WHERE url = 'a.test'", "answers SELECT"),
    ("SELECT content_similarity(url, final_url) FROM page", "content_similarity needs the store"),
    ("SELECT json_group_array(title) FROM article", "json_group_array"),
    ("SELECT title COLLATE NOCASE FROM page UNION SELECT anchor FROM link", "UNION cannot compare text by a collation"),
    (
        "SELECT (SELECT 1 FROM link WHERE EXISTS (SELECT 1 FROM redirect WHERE url = p.url)) FROM page p",
        "more than one level outside",
    ),
    ("SELECT (SELECT count(*) + p.status FROM link WHERE dest_url = p.url) FROM page p", "outside WHERE and ON"),
    ("SELECT 1 FROM page p LEFT JOIN link ON anchor = (SELECT title FROM article WHERE url = p.url)", "only in EXISTS"),
    (
        """WITH RECURSIVE r(u) AS (VALUES ('a.test') UNION SELECT dest_url FROM r JOIN link ON source_url = u
        LIMIT 5 OFFSET 1) SELECT * FROM r""",
        "has an OFFSET",
    ),
]


@pytest.fixture
def unstarted(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster.session, "open_session", lambda *_: pytest.fail("Spark was started"))
    with closing(cluster.connect(tmp_path / "lake", db=tmp_path / "own.db")) as connection:
        yield connection


@pytest.mark.parametrize(("sql", "message"), REFUSED)
def test_what_a_lake_lacks(unstarted, sql, message):
    with pytest.raises(squeal.NotSupportedError, match=message):
        unstarted.execute(sql)


@pytest.mark.parametrize("url", ["", "url = 'a.test' AND"])
def test_a_wrong_selector(unstarted, url):
    with pytest.raises(squeal.ProgrammingError, match="selector"):
        unstarted.execute(f"SELECT text FROM element WHERE {url} selector = 'a['")


def test_a_missing_archive(cli, tmp_path):
    status, _, errors = cli("cluster", "query", "SELECT title FROM article", "--warc", tmp_path / "missing.warc.gz")
    assert status and "cannot read" in errors


def test_executors_get_no_secret_but_the_proxy(tmp_path):
    sites = {"a.test": {"headers": {"X-Key": "secret-1"}, "delay": 2}}
    secrets = {"brave_key": "secret-2", "send_header": "X-Key: secret-3", "searxng_url": "http://me:secret-4@b.test"}
    with squeal.connect(tmp_path / "own.db", sites=sites, proxy="http://127.0.0.1:9", **secrets) as web:
        assert pickle.dumps(web.settings).count(b"secret-") == 4
        sent = ImportTask.of(web.settings).settings
    assert b"secret-" not in pickle.dumps(sent)
    assert (sent.proxy, sent.sites[0].delay) == ("http://127.0.0.1:9", "2")
