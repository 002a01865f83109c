"""A real site: Debian's postgresql-doc-15 behind nginx."""

from pathlib import Path

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.nginx import serving

pytestmark = pytest.mark.system

MANUAL = Path("/usr/share/doc/postgresql-doc-15/html")

CRAWL = """WITH RECURSIVE site(url) AS (
    SELECT url(?1) UNION
    SELECT dest_url FROM site JOIN link ON source_url = site.url WHERE dest_url LIKE directory(?1) || '%')
SELECT url FROM site JOIN page USING (url) WHERE content_type = 'text/html' AND verdict = 'ok'"""

CHECK = """SELECT l.dest_url, p.status FROM link l JOIN page p ON p.url = l.dest_url
WHERE l.source_url = ? AND site(l.dest_url) = site(l.source_url)"""


def test_one_query_finds_every_page_and_a_second_makes_no_request(connect):
    web = connect(proxy=None, max_fetches=5000)
    with serving(MANUAL) as nginx:
        start, contents = f"{nginx.url}/index.html", f"{nginx.url}/sql-commands.html"
        statuses = web.execute(CHECK, [contents]).fetchall()
        links = LexborHTMLParser((MANUAL / "sql-commands.html").read_text()).css("a[href]")
        assert [status for _, status in statuses] == [200] * len(links)

        found = web.execute(CRAWL, [start]).fetchall()
        assert {url.rpartition("/")[2] for (url,) in found} == {path.name for path in MANUAL.glob("*.html")}
        requests = nginx.requests()
        assert len(requests) == len(set(requests))

        assert web.execute(CRAWL, [start]).fetchall() == found
        assert web.execute(CHECK, [contents]).fetchall() == statuses
        assert nginx.requests() == requests
