"""A LIMIT stops the fetching under an ORDER BY that is known beforehand, and a lazy sequence is read only so far."""

import pytest

from squeal.connection import base
from squeal.plugins import Access, Column, Key, Relation
from tests.server import Reply


def follow(context, request):
    (start,) = request.values
    url, number = start, 1
    while url:
        yield start, number, url
        yield url
        document = context.document(*context.fetch([url]))
        url, number = document and document.title and f"{start}{document.title}", number + 1


CHAIN = Relation(
    "chain",
    "A page, the page that its title names, and so on.",
    [Column("url", "URL", "the first page"), Column("page_no", "INTEGER", "from 1"), Column("page_url", "URL", "")],
    accesses=[Access((Key("url"),), numbered_by="page_no")],
    fill=follow,
)
TARGETS = "link l JOIN page p ON p.url = l.dest_url WHERE l.source_url = 'a.test'"


@pytest.fixture
def ask(server, connect, monkeypatch):
    """Gives the first column of a query's rows, and the numbers of the pages that it requested."""
    monkeypatch.setattr(base, "RELATIONS", [*base.RELATIONS, CHAIN])
    server.pages["http://a.test/"] = "".join(f'<a href="/{n}">{"aB"[n % 2]}{n:02}</a>' for n in range(1, 31))
    for n in range(1, 31):
        server.pages[f"http://a.test/{n}"] = Reply(f'<title>{n}</title><a href="/{n + 1}">', 200 if n % 5 else 404)
    for host in "bc":
        for n in range(1, 10):
            server.pages[f"http://{host}.test/{n if n > 1 else ''}"] = f"<title>{n + 1 if n < 9 else ''}</title><h1>{n}"
    web = connect(max_age=0, strict=True)
    web.execute("CREATE TABLE s (url TEXT, n); INSERT INTO s VALUES ('b.test', 2), ('c.test', '3'), (NULL, 1)")

    def run(sql):
        server.log.clear()
        rows = [row[0] for row in web.execute(sql)]
        return rows, sorted(int(url.rpartition("/")[2] or 1) for url in server.requested if url != "http://a.test/")

    run.web = web
    return run


def test_pages_are_fetched_in_the_order_of_the_answer(ask):
    left = "link l LEFT JOIN page p ON p.url = l.dest_url"
    for sql, expected in {
        f"SELECT l.position FROM {TARGETS} ORDER BY l.position LIMIT 3": ([1, 2, 3], [1, 2, 3]),
        f"SELECT l.position FROM {TARGETS} ORDER BY 1 DESC LIMIT 2 OFFSET 1": ([29, 28], [28, 29, 30]),
        f"SELECT l.position FROM {TARGETS} AND status = 200 ORDER BY -l.position LIMIT 2": ([29, 28], [28, 29, 30]),
        f"SELECT l.position FROM {TARGETS} ORDER BY anchor LIMIT 2": ([1, 3], [1, 3]),
        f"SELECT l.position FROM {TARGETS} ORDER BY anchor COLLATE NOCASE LIMIT 2": ([2, 4], [2, 4]),
        f"SELECT l.position FROM {TARGETS} ORDER BY nullif(l.position, 7), 1 LIMIT 2": ([7, 1], [1, 7]),
        f"SELECT l.position FROM {TARGETS} ORDER BY nullif(l.position, 7) NULLS LAST LIMIT 1": ([1], [1]),
        f"SELECT l.position FROM {TARGETS} ORDER BY p.url DESC LIMIT 2": ([9, 8], [8, 9]),
        f"SELECT l.position FROM {TARGETS} ORDER BY l.position / 4, title DESC LIMIT 2": ([3, 2], [1, 2, 3]),
        f"SELECT n FROM (SELECT l.position n, title FROM {TARGETS}) ORDER BY n LIMIT 2": ([1, 2], [1, 2]),
        f"SELECT max(title) FROM {TARGETS} GROUP BY l.position / 3 ORDER BY l.position / 3 LIMIT 1": (["2"], [1, 2]),
        f"SELECT title FROM {left} WHERE source_url = 'a.test' ORDER BY position LIMIT 2": (["1", "2"], [1, 2]),
        """SELECT (SELECT title FROM page WHERE url = dest_url) FROM link WHERE source_url = 'a.test'
            ORDER BY position LIMIT 2""": (["1", "2"], [1, 2]),
        """SELECT p.title FROM link a JOIN link b ON b.source_url = a.dest_url JOIN page p ON p.url = b.dest_url
            WHERE a.source_url = 'a.test' ORDER BY a.position LIMIT 2""": (["2", "3"], [1, 2, 3]),
        f"SELECT l.position FROM {TARGETS} ORDER BY 1 LIMIT 0": ([], []),
    }.items():
        assert ask(sql) == expected, sql
    rows, fetched = ask(
        f"SELECT position FROM {left} AND status = 200 WHERE source_url = 'a.test' AND p.url ISNULL ORDER BY 1 LIMIT 2"
    )
    assert rows == [5, 10] and len(fetched) <= 15
    assert (
        "stops at the LIMIT"
        in ask.web.execute(f"EXPLAIN SELECT 1 FROM {TARGETS} ORDER BY anchor LIMIT 1").fetchall()[1][6]
    )


def test_an_order_that_needs_the_pages_fetches_them_all(ask):
    for sql, expected in {
        f"SELECT l.position FROM {TARGETS} ORDER BY status DESC, 1 LIMIT 2": [5, 10],
        f"SELECT sum(status = 404) OVER () FROM {TARGETS} ORDER BY l.position LIMIT 1": [6],
        f"SELECT * FROM (SELECT title FROM {TARGETS} ORDER BY title DESC) LIMIT 1": ["9"],
    }.items():
        assert ask(sql) == (expected, list(range(1, 31))), sql


def test_a_sequence_is_read_only_as_far_as_needed(ask):
    one = "SELECT page_no FROM chain c WHERE url = 'b.test'"
    joined = "SELECT h.text FROM chain c JOIN header h ON h.url = c.page_url WHERE c.url = 'b.test'"
    for sql, expected in {
        one: (list(range(1, 10)), list(range(1, 10))),
        f"{one} LIMIT 3": ([1, 2, 3], [1, 2]),
        f"{one} ORDER BY page_no LIMIT 2 OFFSET 1": ([2, 3], [1, 2]),
        f"{one} AND page_no <= 3": ([1, 2, 3], [1, 2]),
        f"{one} AND 3 > page_no AND page_no < 8": ([1, 2], [1]),
        f"{one} AND page_no = '3'": ([3], [1, 2]),
        f"{one} AND (page_no IN (1, 4) OR page_no BETWEEN 2 AND 2) ORDER BY 1": ([1, 2, 4], [1, 2, 3]),
        f"{one} AND page_no <= 3 ORDER BY page_no DESC LIMIT 1": ([3], [1, 2]),
        f"{one} AND page_no < 1": ([], []),
        f"{one} ORDER BY page_no DESC LIMIT 1": ([9], list(range(1, 10))),
        f"{one} AND (page_no < 2 OR page_url LIKE '%9')": ([1, 9], list(range(1, 10))),
        f"{joined} LIMIT 3": (["1", "2", "3"], [1, 2, 3]),
        f"{joined} ORDER BY page_no, h.level LIMIT 3": (["1", "2", "3"], [1, 2, 3]),
        f"{joined} AND page_no <= 2": (["1", "2"], [1, 2]),
        f"{joined} AND h.text = '3' LIMIT 1": (["3"], [1, 2, 3]),
        "SELECT count(*) FROM s JOIN chain USING (url) WHERE page_no <= n GROUP BY url": ([2, 3], [1, 1, 2]),
        "SELECT page_no FROM s JOIN chain USING (url) ORDER BY page_no LIMIT 4": ([1, 1, 2, 2], [1, 1]),
        "SELECT page_no FROM s LEFT JOIN chain c ON c.url = s.url AND page_no = 2": ([2, 2, None], [1, 1]),
    }.items():
        assert ask(sql) == expected, sql


def test_the_sequences_of_several_keys_advance_together(ask, monkeypatch):
    batches, fetch = [], ask.web._pages._fetch
    monkeypatch.setattr(ask.web._pages, "_fetch", lambda job, batch: batches.append(len(batch)) or fetch(job, batch))
    assert ask("SELECT count(*) FROM s JOIN chain USING (url)")[0] == [18]
    assert batches == [2] * 9


def test_a_sequence_says_why_it_ended_early(ask, server):
    server.pages["http://b.test/3"] = Reply(status=403)
    cursor = ask.web.execute("SELECT max(page_no) FROM chain WHERE url = 'b.test'")
    assert cursor.fetchall() == [(3,)]
    assert any("b.test/3" in notice and "403" in notice for notice in cursor.notices)
