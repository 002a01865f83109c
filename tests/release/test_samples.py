"""What each release stored opens whole. freeze.py made the samples."""

import json
import zipfile
from contextlib import closing
from pathlib import Path

import apsw
import pytest

from tests.cluster import ON_SPARK


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.zip")), ids=lambda path: path.stem)
def answers(request, tmp_path):
    with zipfile.ZipFile(request.param) as sample:
        sample.extractall(tmp_path)
    return json.loads((tmp_path / "answers.json").read_text())


def check(connection, expected):
    for sql, rows in expected.items():
        assert sorted(map(list, connection.execute(sql)), key=repr) == sorted(rows, key=repr), sql


def test_there_is_a_sample():
    assert Path(__file__).with_name("format-1.zip").exists()


def test_the_store(answers, connect):
    web = connect(offline=True)
    check(web, answers["store"])
    assert len(web.peers()) == 1
    assert web.similar("a.test/1", "text")
    assert connect().crawl("a.test", topic="otter kelp", max_pages=1).resumed


def test_sketches_and_terms_that_format_1_saved_are_dropped_with_their_results(connect, tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("format-1.zip")) as sample:
        sample.extractall(tmp_path)
    with closing(apsw.Connection(str(tmp_path / "web.db"))) as db:
        db.execute("REPLACE INTO squeal_sketch VALUES (1, zeroblob(900))")
        db.execute("REPLACE INTO squeal_result VALUES ('clusters', 1, 1, zeroblob(16))")
        db.execute("REPLACE INTO squeal_terms VALUES (1, zeroblob(16))")
        db.execute("INSERT INTO squeal_text_space VALUES (zeroblob(32), zeroblob(16))")
    web = connect(offline=True)
    for table in ("squeal_sketch", "squeal_result", "squeal_terms", "squeal_snapshot"):
        assert web.execute(f"SELECT count(*) FROM {table}").fetchall() == [(0,)]


def test_the_lake_helper(answers, connect, tmp_path):
    web = connect(helpers="lake", lake=tmp_path / "web.lake", offline=True)
    found = web.execute("SELECT source_url, anchor FROM rlink WHERE dest_url = 'a.test/2' ORDER BY 1").fetchall()
    assert found == [("http://a.test/", "Two"), ("http://a.test/1", "Later")]
    assert [result.url for result in web.search("Café 川")] == ["http://a.test/"]


class TestOnSpark:
    pytestmark = ON_SPARK

    def test_the_lake(self, answers, open_lake, tmp_path):
        check(open_lake(tmp_path / "web.lake", offline=True), answers["lake"])
