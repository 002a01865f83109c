"""Unbound relations, partial answers, URL comparison, volatile values and private addresses."""

import pytest

import squeal
from tests.server import Reply, redirect


@pytest.fixture
def chain(server):
    """Ten pages, each linking to the next."""
    server.pages.update({f"http://a.test/{n}": f'<title>{n}</title><a href="{n + 1}">next</a>' for n in range(10)})


@pytest.fixture
def numbers(web, chain):
    web.execute("CREATE TABLE t (u)")
    web.executemany("INSERT INTO t VALUES (?)", [(f"a.test/{n}",) for n in range(10)])


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT p.title FROM link l JOIN page p ON p.url = l.dest_url",
        "SELECT p.title FROM page p JOIN link l ON p.url = l.dest_url",
        "SELECT b.dest_url FROM link a JOIN link b ON b.source_url = a.dest_url",
        "SELECT q.title FROM page p JOIN link l ON l.source_url = p.url JOIN page q ON q.url = l.dest_url",
    ],
)
def test_a_rerun_over_unbound_links_never_creeps(sql, server, web, chain):
    web.execute("SELECT * FROM link WHERE source_url = 'a.test/0'")
    first = web.execute(sql)
    assert "unbound" in first.notices[0]
    assert first.fetchall() == web.execute(sql).fetchall() != []
    assert server.requested == ["http://a.test/0", "http://a.test/1"]


def test_unbound_is_the_store_as_the_statement_found_it(web, chain):
    sql = "SELECT (SELECT title FROM page WHERE url = 'a.test/1'), (SELECT count(*) FROM page)"
    assert (web.execute(sql).fetchone(), web.execute(sql).fetchone()) == (("1", 0), ("1", 1))


def test_strict_points_at_the_unbound_relation(connect):
    with pytest.raises(squeal.ProgrammingError, match="link is unbound") as caught:
        connect(strict=True).execute("SELECT *\nFROM link")
    assert (caught.value.place.line, caught.value.place.column) == (2, 6)


def test_a_spent_budget_is_partial_and_a_rerun_goes_on(server, connect, numbers):
    web, sql = connect(max_fetches=4), "SELECT verdict FROM t JOIN page ON url = u"
    for skipped in (6, 2):
        with pytest.raises(squeal.PartialAnswer, match="max-fetches") as caught:
            web.execute(sql)
        assert caught.value.rows.count(("skipped",)) == skipped
    assert web.execute(sql).fetchall() == [("ok",)] * 10
    assert len(server.requested) == 10


def test_failures_do_not_use_up_every_rerun(server, connect, numbers):
    server.pages.update({f"http://a.test/{n}": Reply(status=403) for n in range(5)})
    web = connect(max_fetches=5, allow_partial=True)
    for _ in range(2):
        web.execute("SELECT 1 FROM t JOIN page ON url = u")
    assert len(set(server.requested)) == 10


def test_a_write_from_a_partial_answer_needs_allow_partial(connect, numbers):
    sql = "DELETE FROM t WHERE NOT EXISTS (SELECT 1 FROM page WHERE url = u AND verdict = 'ok')"
    with pytest.raises(squeal.PartialAnswer, match="nothing was written"):
        connect(max_fetches=3).execute(sql)
    cursor = connect(max_fetches=3, allow_partial=True).execute(sql)
    assert (cursor.rowcount, len(cursor.partial)) == (4, 1)


def test_a_failed_write_leaves_tables_alone_and_keeps_the_pages(server, web, numbers):
    web.execute("CREATE TABLE titles (title CHECK (title < '5'))")
    with pytest.raises(squeal.IntegrityError):
        web.execute("INSERT OR FAIL INTO titles SELECT title FROM t JOIN page ON url = u")
    assert web.execute("SELECT (SELECT count(*) FROM titles), (SELECT count(*) FROM page)").fetchall() == [(0, 10)]


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("d = 'HTTP://A.test:80/1#x'", 1),
        ("d <> 'A.test/1'", 0),
        ("d IS 'a.test/1'", 1),
        ("d NOT IN ('a.test/1', 'b.test')", 0),
        ("d IN (SELECT u FROM t)", 1),
        ("'a.test/1' IN (SELECT d)", 1),
        ("(d, 1) = ('a.test/1', 1)", 1),
        ("CASE d WHEN 'a.test/1' THEN 1 ELSE 0 END", 1),
        ("d LIKE 'a.test/1'", 0),
    ],
)
def test_compared_values_are_normalised_through_views(condition, holds, web, numbers):
    web.execute("CREATE VIEW v AS SELECT source_url AS s, dest_url AS d FROM link")
    assert web.execute(f"SELECT {condition} FROM v WHERE s = 'a.test/0'").fetchall() == [(holds,)]


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("SELECT title FROM page WHERE url IN (SELECT u FROM t ORDER BY random() LIMIT 3)", 3),
        ("SELECT title FROM page WHERE url = (SELECT u FROM t ORDER BY random() LIMIT 1)", 1),
        ("SELECT title FROM page WHERE url = 'a.test/' || abs(random() % 10)", 1),
        (
            """WITH s AS (SELECT u FROM t ORDER BY random() LIMIT 2)
            SELECT title FROM s JOIN page ON url = u WHERE u IN s""",
            2,
        ),
        (
            """SELECT title FROM (SELECT 'a.test/0' AS x) JOIN page
            ON url IN (SELECT u FROM t WHERE u <> x ORDER BY random() LIMIT 2)""",
            2,
        ),
        (
            """SELECT title FROM (SELECT 'a.test/0' AS x) JOIN page
            ON url = (SELECT u FROM t WHERE u <> x ORDER BY random() LIMIT 1)""",
            1,
        ),
    ],
)
def test_demand_and_answer_agree_on_random_choices(sql, rows, server, connect, numbers):
    web = connect(max_age=0, strict=True)
    for _ in range(5):
        server.log.clear()
        titles = [title for (title,) in web.execute(sql)]
        assert len(titles) == rows
        assert sorted(server.requested) == sorted(f"http://a.test/{title}" for title in titles)


def test_a_subquery_that_is_evaluated_once_keeps_its_types_and_collations(web, chain):
    web.execute("CREATE TABLE t (name TEXT COLLATE NOCASE, n INTEGER, u); INSERT INTO t VALUES ('abc', 1, 'a.test/1')")
    sql = "SELECT title FROM (SELECT * FROM t LIMIT 5) JOIN page ON url = u WHERE name = 'ABC' AND n = '1'"
    assert web.execute(sql).fetchall() == [("1",)]


def test_a_recursive_subquery_may_use_the_outer_row(web, chain):
    sql = """SELECT (WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < title + 0)
        SELECT sum(i) FROM n) FROM page WHERE url = 'a.test/4'"""
    assert web.execute(sql).fetchall() == [(10,)]


def test_result_columns_are_named_as_typed(web, chain):
    sql = "SELECT p.TITLE, upper( title ), CAST('1' AS NUMERIC), 7/2, url = 'a.test/1', p.when FROM page p WHERE "
    cursor = web.execute(sql + "url = 'a.test/1'")
    names = ["title", "upper( title )", "CAST('1' AS NUMERIC)", "7/2", "url = 'a.test/1'", "when"]
    assert [column[0] for column in cursor.description] == names
    assert repr(cursor.fetchone()[:5]) == "('1', '1', 1, 3, 1)"
    web.execute(f"CREATE TABLE made AS {sql} url = 'a.test/1'")
    assert [column[0] for column in web.execute("SELECT * FROM made").description] == names


def test_thousands_of_values_in_one_statement(connect):
    values = ", ".join(f"'a.test/{n}'" for n in range(5000))
    web = connect(offline=True, allow_partial=True)
    assert web.execute(f"SELECT count(*) FROM page WHERE url IN ({values})").fetchall() == [(5000,)]
    branches = " OR ".join(f"url = 'a.test/{n}'" for n in range(300))
    assert web.execute(f"SELECT count(*) FROM page WHERE {branches}").fetchall() == [(300,)]


class TestPrivateAddresses:
    """`localhost` and 127.0.0.1 are the same server here, but two hosts to the rule."""

    JOIN = "SELECT verdict FROM t JOIN page ON url = u"

    @pytest.fixture
    def other(self, server):
        other = f"http://localhost:{server.port}/secret"
        server.pages.update({"/": f'<a href="{other}">x</a>', "/jump": redirect(other), "/secret": "secret"})
        return other

    @pytest.fixture
    def web(self, connect):
        return connect(proxy=None)

    def test_a_link_or_redirect_does_not_reach_one(self, server, web, other):
        sql = "SELECT verdict FROM link JOIN page ON url = dest_url WHERE source_url = ?"
        assert web.execute(sql, [server.url]).fetchall() == [("refused",)]
        sql = "SELECT verdict, final_url FROM page WHERE url = ?"
        assert web.execute(sql, [f"{server.url}/jump"]).fetchall() == [("refused", other)]
        assert "/secret" not in server.requested

    def test_nor_does_a_table_or_variable_filled_from_pages(self, server, web, other):
        web.execute("CREATE TABLE t AS SELECT dest_url AS u FROM link WHERE source_url = ?", [server.url])
        assert web.execute(self.JOIN).fetchall() == [("refused",)]
        web.execute("LET found = (SELECT u FROM t)")
        assert web.execute("SELECT verdict FROM page WHERE url = found").fetchall() == [("refused",)]

    def test_a_table_that_the_user_wrote_does(self, web, connect, other):
        web.execute(f"CREATE TABLE draft (u); INSERT INTO draft VALUES ('{other}'); ALTER TABLE draft RENAME TO t")
        assert connect(proxy=None).execute(self.JOIN).fetchall() == [("ok",)]

    def test_an_imported_table_does(self, web, other, tmp_path):
        (tmp_path / "t.csv").write_text(f"u,note\n{other},x\n")
        web.import_table(tmp_path / "t.csv")
        assert web.execute(self.JOIN).fetchall() == [("ok",)]

    def test_allow_private_does(self, server, connect, other):
        sql = "SELECT verdict FROM page WHERE url = ?"
        assert connect(proxy=None, allow_private=True).execute(sql, [f"{server.url}/jump"]).fetchall() == [("ok",)]


def test_a_relation_that_is_named_only_in_using_is_still_fetched(server, connect):
    server.pages["/"] = "here"
    web = connect(proxy=None)
    web.execute("CREATE TABLE t (url); INSERT INTO t VALUES (?)", [server.url])
    assert web.execute("SELECT count(*) FROM t JOIN page NOT INDEXED USING (url)").fetchall() == [(1,)]
    assert server.requested == ["/"]


def test_fetching_does_not_show_in_last_insert_rowid_or_changes(web, chain):
    assert web.execute("CREATE TABLE t (u); INSERT INTO t VALUES ('a.test/1'), ('a.test/2')").lastrowid == 2
    sql = "SELECT DISTINCT last_insert_rowid(), changes() FROM t JOIN link ON source_url = u"
    assert web.execute(sql).fetchall() == [(2, 2)]


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 1 FROM page a JOIN page b ON a.md5 = b.md5",
        "SELECT 1 FROM page a WHERE EXISTS (SELECT 1 FROM page b WHERE b.md5 = a.md5 AND b.url <> a.url)",
        "SELECT b.url FROM page a LEFT JOIN page b ON b.final_url = a.url",
        "SELECT t.u FROM link LEFT JOIN t ON t.u = dest_url",
        "SELECT 1 FROM link WHERE NOT EXISTS (SELECT 1 FROM t WHERE t.u = dest_url)",
    ],
)
def test_common_joins_look_rows_up_instead_of_scanning_for_each(sql, web, numbers):
    steps = web.execute(f"EXPLAIN QUERY PLAN {sql}").fetchall()
    copied = {step for step, _, detail in steps if detail.startswith("MATERIALIZE")}
    assert sum(detail.startswith("SCAN") for _, parent, detail in steps if parent not in copied) <= 1, steps
