import pytest

import squeal


@pytest.fixture
def run(web):
    """The rows of every result of a program, in order."""

    def rows(program, parameters=()):
        cursor = web.execute(program, parameters)
        found = cursor.fetchall()
        while cursor.nextset():
            found += cursor.fetchall()
        return found

    return rows


@pytest.mark.parametrize(
    ("program", "values"),
    [
        ("? 1 + 2; ?3; print 'a' + 1 + 2; PRINT 1 + 2 + 'a'; ? 'n=' + 2 * 3", [3, 3, "a12", "3a", "n=6"]),
        ("LET a = 'x'; LET B = a + a; ? b; ? (SELECT '1' + 1); ? upper(a + 'y')", ["xx", 2, "XY"]),
        ("SELECT 'a' + 1 + 2; SELECT '1' + 2; SELECT 1 + ' and ' + CASE WHEN 1 THEN 2 END", ["a12", 3, "1 and 2"]),
        ("LET x = (SELECT 1 WHERE 0) ELSE CASE WHEN 0 THEN 1 ELSE 2 END; ? x", [2]),
        ("? CONVERT(INT, '7') + 1; ? CONVERT(VARCHAR(3), CONVERT(INT, 2.5))", [8, "2"]),
        ("? \"text\"; // a comment; with a semicolon\n? /* ; */ '//' -- too", ["text", "//"]),
        ("DEFFUNC twice(x) x + x; DEFFUNC more(x) twice(x) * 2; ? more(1 + 2); SELECT twice('a')", [12, "aa"]),
        ("DEFFUNC twice(x) x + x; SELECT twice(count(*)); ? twice(random() % 1000) % 2", [2, 0]),
        ("IF 0 THEN ? 1 ELSE ? 2; IF NULL THEN ? 3; ENDIF ENDIF; IF 'a' = 'a' THEN ? 4 ENDIF", [2, 4]),
        ("DEFPROC p(n) IF n = 0 THEN RETURN; ENDIF; ? n; p(n - 1); ? -n ENDPROC p(2)", [2, 1, -1, -2]),
        ("LET g = 1; LET x = 1; DEFPROC p() LET x = 2; ? x + g ENDPROC; P(); ? x", [3, 1]),
        (
            "DEFPROC p(a, b) ? a + b ENDPROC; FETCH p(b = value, a = 'n') FROM json_each('[1,2,3]') WHERE key",
            ["n2", "n3"],
        ),
        ("CREATE TABLE t (n); LET x = 4; INSERT INTO t VALUES ((x) + 1); SELECT n FROM t", [5]),
        ("CREATE TABLE #t (n); INSERT INTO #t VALUES (5); SELECT #t.n FROM #t", [5]),
        ("? 1; QUIT; ? 2", [1]),
        ("LET maxpage = '30k'; ? maxpage; ? tolinks", [30_000, 50]),
    ],
)
def test_program(program, values, run):
    assert run(program) == [(value,) for value in values]


def test_a_bare_name_is_the_variable_except_where_a_column_must_stand(run):
    run("CREATE TABLE t (n, round); CREATE TABLE u (n); INSERT INTO u VALUES (1); LET n = 1; LET round = 2; LET t = 9")
    run("INSERT INTO t (n, round) VALUES (n, round + 1); UPDATE t SET round = t.round + round, n = n")
    assert run("SELECT t.round, round, round(2.6) n, t FROM u, t WHERE t.n = n") == [(5, 2, 3.0, 9)]
    assert run("SELECT count(*) AS n FROM t JOIN u USING (n) ORDER BY n") == [(1,)]
    assert run("WITH w(n) AS (SELECT 7) SELECT w.n, n FROM w") == [(7, 1)]


def test_result_columns_keep_the_names_that_were_typed(web):
    cursor = web.execute("LET n = 1; DEFFUNC f(x) x; SELECT n, f(2), 'a' + n, n + 1 m, CONVERT(INT, 1)")
    assert [column[0] for column in cursor.description] == ["n", "f(2)", "'a' + n", "m", "CONVERT(INT, 1)"]


def test_values_are_never_read_as_sql(run):
    text = "'); DROP TABLE t; -- ? x"
    program = "CREATE TABLE t (v); DEFPROC put(x) INSERT INTO t VALUES (x) ENDPROC; LET y = ?; put(y); put(?)"
    assert run(f"{program}; SELECT v FROM t", [text, "y"]) == [(text,), ("y",)]


def test_a_function_that_reads_the_web_is_planned_as_one_batch(server, run):
    server.pages.update({"http://a.test/": "<title>A</title>", "http://b.test/": "<title>B</title>"})
    run('CREATE TABLE t AS SELECT value AS url FROM json_each(\'["a.test", "b.test"]\')')
    run("DEFFUNC title_of(address) (SELECT title FROM page WHERE url = address)")
    assert run("EXPLAIN SELECT title_of(url) FROM t")[0][4:6] == (2, 2)
    assert run("SELECT title_of(url) FROM t") == [("A",), ("B",)]


def test_fetch_fills_and_mselect_never_does(server, web, run):
    server.pages.update({"http://a.test/": '<title>A</title><a href="b">b</a>', "http://a.test/b": "<title>B</title>"})
    assert run("MSELECT title FROM page WHERE url = 'a.test'") == []
    assert server.log == []
    run("FETCH link(source_url_id = url_id('a.test'))")
    assert run("MSELECT title FROM link LEFT JOIN page ON url = dest_url") == [(None,)]
    run("FETCH page(url = l.dest_url) FROM link l WHERE l.source_url = 'a.test'")
    assert run("MSELECT title FROM page ORDER BY 1") == [("A",), ("B",)]


def test_a_budget_covers_a_whole_call(server, connect):
    web = connect(max_fetches=3)
    web.execute("DEFPROC p(n) IF n THEN FETCH page(url = 'a.test/' + n); p(n - 1) ENDIF ENDPROC")
    with pytest.raises(squeal.PartialAnswer, match="2 pages skipped"):
        web.execute("p(5)")
    assert len(server.requested) == 3


def test_maxpage_is_a_variable(server, run):
    server.pages["http://a.test/"] = "x" * 500
    ask = "SELECT valid FROM page WHERE url = 'a.test'"
    assert run(f"LET maxpage = 100; {ask}; LET maxpage = 1000; {ask}") == [("b",), ("y",)]


def test_only_a_procedures_table_is_replaced_silently(connect, run):
    define = "DEFPROC make(v) CREATE TABLE made (n INT); INSERT INTO made VALUES (v) ENDPROC"
    run(f"{define}; make(1); CREATE VIEW seen AS SELECT n FROM made")
    assert connect().execute(f"{define}; make(2); SELECT * FROM seen").fetchall() == [(2,)]
    with pytest.raises(squeal.ProgrammingError, match="CREATE OR REPLACE"):
        run("CREATE TABLE made (other)")
    assert run("CREATE OR REPLACE TABLE made AS SELECT n + 1 AS n FROM made; SELECT * FROM seen") == [(3,)]
    with pytest.raises(squeal.ProgrammingError, match="already exists"):
        run("make(4)")
    with pytest.raises(squeal.ProgrammingError):
        run("CREATE OR REPLACE TABLE made AS SELECT json('broken')")
    assert run("SELECT * FROM made") == [(3,)]


@pytest.mark.parametrize("view", ["VIEW v", "TEMP VIEW v", 'VIEW main."V"'])
def test_a_view_is_replaced_only_by_a_valid_one(server, run, view):
    server.pages["http://a.test/"] = "<title>A</title>"
    run(f"CREATE OR REPLACE {view} AS SELECT 1 AS title; CREATE TEMP VIEW above AS SELECT title FROM v")
    run(f"CREATE OR REPLACE {view} AS SELECT title FROM page WHERE url = 'a.test'")
    assert server.requested == []
    for bad in ["AS SELECT titel FROM page", "AS SELEC 1", "AS SELECT * FROM v", "(a, b) AS SELECT 1"]:
        with pytest.raises(squeal.ProgrammingError):
            run(f"CREATE OR REPLACE {view} {bad}")
    assert run("SELECT * FROM above") == [("A",)]


def test_replacing_a_view_touches_nothing_else(run):
    run("CREATE TABLE t AS SELECT 1; CREATE VIEW v AS SELECT 2; CREATE OR REPLACE TEMP VIEW v AS SELECT 3")
    for statement, message in {
        "VIEW t AS SELECT 4": "t already exists as a table",
        "TABLE v AS SELECT 4": "v already exists as a view",
        "VIEW v AS SELECT missing": "no such column",
        "VIEW page AS SELECT 4": "one of Squeal's relations",
    }.items():
        with pytest.raises(squeal.ProgrammingError, match=message):
            run(f"CREATE OR REPLACE {statement}")
    run("BEGIN; CREATE OR REPLACE VIEW v AS SELECT 5; ROLLBACK")
    assert run("SELECT * FROM t, main.v, temp.v") == [(1, 2, 3)]


def test_help_and_describe(run):
    assert ("url", "URL", 1, "the URL asked for") in run("DESCRIBE page")
    assert run("CREATE TABLE t (a INT); DESCRIBE t") == [("a", "INT", 0, None)]
    assert [kind for kind, *_ in run("HELP host; HELP let; HELP link")] == ["function", "statement", "relation"]
    assert {"statement", "relation", "function", "table"} == {kind for kind, *_ in run("HELP")}


@pytest.mark.parametrize(
    ("program", "message", "place"),
    [
        ("DEFPROC p(url)\n  SELECT 1 FROM page WHERE url = url;\nENDPROC; p(1)", "qualify the column", (2, 28)),
        ("LET long_name = 1;\n? 'a' + long_name + absent", "no such column: absent", (2, 21)),
        ("DEFPROC p() ? 1;", "has no ENDPROC", (1, 1)),
        ("IF 1 ? 2; ENDIF", "has no THEN", (1, 1)),
        ("? 1; ENDIF", "nothing to close", (1, 6)),
        ("LET x 1", "expected =", (1, 7)),
        ("DEFPROC look(a) ? a ENDPROC;\nlok(1)", "did you mean look?", (2, 1)),
        ("DEFPROC p(a) ? a ENDPROC; p(1, 2)", "takes 1 arguments", (1, 27)),
        ("FETCH page(ulr = 'a.test')", "did you mean url?", (1, 18)),
        ("DEFFUNC f(n) f(n); ? f(1)", "only a procedure may recurse", (1, 22)),
        ("DEFPROC p() p() ENDPROC; p()", "recursion limit", (1, 13)),
        ("SELECT " + "(" * 10_000 + "1" + ")" * 10_000, "brackets nest", (1, 108)),
        ("SELECT 1 IN (" + "1234," * 200_000 + "1)", "characters at most", (1, 1)),
        ("SELECT '" + "x" * 1_000_000 + "'", "characters at most", (1, 1)),
        ("IF 1 THEN " * 200, "blocks nest", (1, 991)),
    ],
    ids=lambda value: str(value)[:30],
)
def test_error(program, message, place, run):
    with pytest.raises(squeal.ProgrammingError) as caught:
        run(program)
    assert message in caught.value.message
    assert (caught.value.place.line, caught.value.place.column) == place


def test_an_endless_cte_that_feeds_a_relation_is_refused(run):
    with pytest.raises(squeal.ProgrammingError, match="has not ended"):
        run("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT 1 FROM n, page WHERE url = 'a.test'")


def test_replacing_a_temporary_table_leaves_the_stored_one(run):
    run("CREATE TABLE t AS SELECT 1; CREATE TEMP TABLE t AS SELECT 2; CREATE OR REPLACE TEMP TABLE t AS SELECT 3")
    assert run("SELECT * FROM main.t, temp.t") == [(1, 3)]


def test_a_partial_answer_does_not_reach_a_write_through_a_variable(connect, run):
    run("CREATE TABLE t AS SELECT 1")
    with pytest.raises(squeal.PartialAnswer, match="n was not set"):
        connect(offline=True).execute(
            "LET n = (SELECT count(*) FROM link WHERE source_url = 'a.test'); DELETE FROM t WHERE n = 0"
        )
    assert run("SELECT * FROM t") == [(1,)]
