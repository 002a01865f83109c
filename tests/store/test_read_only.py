"""A store on a disk that cannot be written."""

import os
import zipfile
from pathlib import Path

import pytest

import squeal


@pytest.fixture
def make_read_only(tmp_path, monkeypatch):
    """Permissions do not bind root, so the test also checks that no byte of the folder changes."""

    def contents():
        return {path: path.read_bytes() for path in tmp_path.glob("web.db*")}

    def lock():
        before.update(contents())
        tmp_path.chmod(0o555)
        monkeypatch.setattr(os, "access", lambda path, mode: Path(path) != tmp_path)

    before = {}
    yield lock
    tmp_path.chmod(0o755)
    assert contents() == before


def test_it_answers_offline(server, connect, make_read_only):
    server.pages["http://a.test/"] = '<title>Home</title><h1>Otters</h1><a href="1">one</a>'
    with connect() as web:
        web.execute("FETCH page(url = 'a.test')")
    make_read_only()
    with connect(offline=True, allow_partial=True) as web:
        sql = "SELECT dest_url, verdict FROM link JOIN page ON url = dest_url WHERE source_url = 'a.test'"
        assert web.execute(sql).fetchall() == [("http://a.test/1", "skipped")]
        assert web.execute("SELECT verdict FROM page WHERE url = 'new.test'").fetchall() == [("skipped",)]
        assert [result.title for result in web.search("otters")] == ["Home"]
        assert [page.url for page in web.rank()] == ["http://a.test/"]
        with pytest.raises(squeal.OperationalError, match="read-only"):
            web.execute("CREATE TABLE mine (a)")
    with connect() as web, pytest.raises(squeal.OperationalError, match=r"read-only.*offline"):
        web.execute("SELECT title FROM page WHERE url = 'new.test'")


def test_an_old_format_is_read_without_being_changed(connect, make_read_only, tmp_path):
    with zipfile.ZipFile(Path(__file__).parents[1] / "release" / "format-1.zip") as sample:
        sample.extract("web.db", tmp_path)
    make_read_only()
    with connect(offline=True) as web:
        assert web.execute("SELECT title FROM page WHERE url = 'a.test/1'").fetchall() == [("One",)]
