"""What each release stored opens whole. freeze.py made the samples."""

import json
import zipfile
from pathlib import Path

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


def test_the_lake_helper(answers, connect, tmp_path):
    web = connect(helpers="lake", lake=tmp_path / "web.lake", offline=True)
    found = web.execute("SELECT source_url, anchor FROM rlink WHERE dest_url = 'a.test/2' ORDER BY 1").fetchall()
    assert found == [("http://a.test/", "Two"), ("http://a.test/1", "Later")]
    assert [result.url for result in web.search("Café 川")] == ["http://a.test/"]


class TestOnSpark:
    pytestmark = ON_SPARK

    def test_the_lake(self, answers, open_lake, tmp_path):
        check(open_lake(tmp_path / "web.lake", offline=True), answers["lake"])
