"""Second-hand relations, through the local helper and a stand-in for an outside one."""

import json
from urllib.parse import parse_qs, urlsplit

import pytest

import squeal
from tests.server import Reply, Server

T = "http://target.example/"


@pytest.fixture
def site(server, connect):
    server.pages.update(
        {
            "http://a.test/": f"""<title>Otters</title><p>{"Filler words. " * 30}River otters eat crayfish.
                <a href="unseen">sea mammals</a> <a href="{T}">the target</a>""",
            "http://a.test/2": "<title>Rivers</title><p>An otter swam by. <blink>川獺が泳ぐ</blink> Café",
            "http://a.test/unseen": "<p>All about sea mammals",
        }
    )
    connect().execute("SELECT 1 FROM page WHERE url IN ('a.test', 'a.test/2')")
    server.log.clear()


@pytest.mark.parametrize(
    ("words", "paths"),
    [
        ("otter", ["", "2"]),
        ("otter crayfish", [""]),
        ('"otter swam"', ["2"]),
        ("cafe 川獺", ["2"]),
        ("mammals", ["", "unseen"]),
        ('NEAR( OR "', []),
        ("", []),
    ],
)
def test_local_search(words, paths, site, server, web):
    assert [result.url for result in web.search(words)] == [f"http://a.test/{path}" for path in paths]
    assert server.log == []


def test_search_shows_the_passage_and_follows_changes(site, server, connect, cli):
    assert "River otters eat crayfish" in cli("search", "crayfish")[1]
    server.pages["http://a.test/"] = "<p>Nothing but herons"
    connect(max_age=0).execute("FETCH page(url = 'a.test')")
    assert (connect().search("crayfish"), len(connect().search("heron"))) == ([], 1)
    assert "helpers" in cli("search", "crayfish")[2].splitlines()[1]


def test_contents_like_finds_stored_markup_and_verifies_claims(site, server, web):
    sql = "SELECT url FROM page WHERE contents LIKE ? ORDER BY 1"
    assert web.execute(sql, ["%<blink>%"]).fetchall() == [("http://a.test/2",)]
    assert web.execute(sql, ["%sea mammals%"]).fetchall() == [("http://a.test/",), ("http://a.test/unseen",)]
    assert server.requested == ["http://a.test/unseen"]


def test_rlink_remembers_a_link_that_link_no_longer_has(site, server, connect):
    server.pages["http://a.test/"] = "<p>No links now"
    web = connect(max_age=0)
    assert web.execute("SELECT * FROM link WHERE dest_url = ?", [T]).fetchall() == []
    for condition in (f"dest_url = '{T}'", "anchor = 'the target'", "anchor LIKE '%TARG%'"):
        rows = web.execute(f"SELECT source_url, helper FROM rlink WHERE {condition}").fetchall()
        assert rows == [("http://a.test/", "local")]


class TestOutside:
    @pytest.fixture
    def engine(self, server):
        """A stand-in for Marginalia that claims two pages for anything; only the first bears the claim out."""
        results = [{"url": f"http://{name}.test/", "title": name, "description": ""} for name in ("true", "stale")]
        server.pages.update(
            {
                "http://engine.test/search": Reply(json.dumps({"page": 1, "pages": 1, "results": results})),
                "http://true.test/": f'<a href="{T}">Otter club</a> <a href="{T}2">two</a>',
                "http://stale.test/": "<p>moved on",
            }
        )

        def questions():
            return [parse_qs(urlsplit(url).query)["query"][0] for url in server.requested if "engine.test" in url]

        return questions

    @pytest.fixture
    def web(self, connect, engine):
        return connect(helpers="local,marginalia", marginalia_url="http://engine.test")

    def test_claims_are_not_fetched_and_are_kept(self, web, engine, server):
        sql = "SELECT helper, rank, url FROM rcontains WHERE value LIKE '%otter%'"
        expected = [("marginalia", 1, "http://true.test/"), ("marginalia", 2, "http://stale.test/")]
        assert web.execute(sql).fetchall() == web.execute(sql).fetchall() == expected
        assert web.execute("MSELECT helper, rank, url FROM rcontains").fetchall() == expected
        assert web.execute(f"{sql} AND helper = 'local'").fetchall() == []
        assert len(server.requested) == len(engine()) == 1

    @pytest.mark.parametrize(
        "sql",
        [
            f"SELECT source_url FROM link WHERE dest_url = '{T}'",
            "SELECT source_url FROM link WHERE anchor LIKE '%otter%'",
            "SELECT url FROM page WHERE contents LIKE '%otter club%'",
        ],
    )
    def test_link_and_page_verify_them(self, sql, web):
        cursor = web.execute(sql)
        assert cursor.fetchall() == [("http://true.test/",)]
        assert any("local, marginalia" in notice for notice in cursor.notices)

    @pytest.mark.parametrize(
        "sql",
        [
            "SELECT 1 FROM t JOIN link ON dest_url = u",
            f"SELECT NOT EXISTS (SELECT 1 FROM link WHERE dest_url = '{T}')",
            "SELECT 1 FROM link l JOIN rlink r ON r.dest_url = l.dest_url",
        ],
    )
    def test_when_no_outside_helper_is_asked(self, sql, web, engine):
        web.execute(f"CREATE TABLE t AS SELECT '{T}' AS u; FETCH link(source_url = 'true.test')")
        web.execute(sql)
        assert engine() == []

    def test_rlink_always_asks(self, web):
        web.execute(f"CREATE TABLE t AS SELECT '{T}' AS u")
        assert web.execute("SELECT count(*) FROM t JOIN rlink ON dest_url = u").fetchall() == [(2,)]

    @pytest.mark.parametrize(
        "sql",
        [
            f"""SELECT 1 FROM link a, rlink b
            WHERE a.source_url_id = b.source_url_id AND a.dest_url = '{T}' AND b.dest_url_id = url_id('{T}2')""",
            f"FETCH rlink(dest_url = '{T}' & '{T}2')",
        ],
    )
    def test_links_to_both_is_one_search(self, sql, web, engine):
        web.execute(sql)
        (question,) = engine()
        assert len(question.split()) == 2

    def test_fetch_combines_terms(self, web, engine):
        web.execute("FETCH rcontains(value = 'sea' & 'otter' | 'mink', helper = 'marginalia', num = 1)")
        assert engine() == ["sea otter", "mink"]
        assert web.execute("MSELECT max(rank) FROM rcontains").fetchall() == [(1,)]

    def test_a_failed_helper_makes_the_answer_partial(self, web, server):
        server.pages["http://engine.test/search"] = Reply(status=500)
        with pytest.raises(squeal.PartialAnswer, match="marginalia"):
            web.execute("SELECT * FROM rcontains WHERE value = 'otter'")


def test_snapshots(connect):
    rows = [["timestamp", "original", "statuscode"], ["20200102030405", T, "200"]]
    with Server({"/cdx/search/cdx": Reply(json.dumps(rows))}) as archive:
        web = connect(helpers="wayback", wayback_url=archive.url, proxy=None)
        found = web.execute("SELECT archive, captured_at, status FROM snapshot WHERE url = ?", [T]).fetchall()
    assert found == [("wayback", "2020-01-02 03:04:05", 200)]
