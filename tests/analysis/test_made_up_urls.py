"""The URLs that Squeal makes up to detect soft 404s are stored, but are not pages of the site."""

import pytest

from squeal.mining.soft_404 import probe_for
from tests.server import Reply

URL = "http://a.test/guide"
PROBE = probe_for(URL)


@pytest.fixture(params=[200, 404])
def probed(request, web, put, server):
    put({URL: "<p>Tides"})
    server.pages[URL] = "<p>Tides"
    server.pages[PROBE] = Reply(body=b"<p>Nothing here", status=request.param, headers={"Content-Type": "text/html"})
    assert list(web.execute("SELECT verdict FROM health WHERE url = ?", [URL]))
    assert PROBE in server.requested


def test_they_are_not_changes_of_the_site(cli, probed):
    status, out, err = cli("diff", "a.test", "--whole-site", "--since", "2020-01-02")
    assert status == 0 and PROBE not in out, err


def test_they_are_not_exported(cli, probed, tmp_path):
    status, _, err = cli("export", str(tmp_path / "pages.jsonl"))
    assert status == 0 and PROBE not in err + (tmp_path / "pages.jsonl").read_text()


def test_they_are_not_ranked_or_found(web, probed):
    assert web.execute("SELECT url FROM pagerank").fetchall() == [(URL,)]
    assert web.search("nothing") == []
