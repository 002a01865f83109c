"""Parsing and rendering must not change what a statement means: SQLite compiles both to the same program."""

import apsw
import pytest

from squeal.planner.dialect import parse, render

STATEMENTS = r"""
SELECT CAST(a AS NUMERIC), CAST(b AS VARCHAR(3)), CAST(a AS unsigned big int), a / b, a % 2, -a, +a, ~a FROM t
SELECT * FROM t, u WHERE t.a = u.a
SELECT * FROM t CROSS JOIN u LEFT OUTER JOIN t v ON v.a = u.a, u w ON w.a = 1
SELECT * FROM t NATURAL LEFT JOIN u FULL JOIN t v USING (a)
SELECT * FROM t JOIN u JOIN t v ON v.a = t.a
SELECT * FROM t LEFT JOIN (u JOIN t v ON v.a = u.a) ON u.a = t.a
SELECT a NOT IN (1, 2) = b, a IS NOT NULL = b, a NOTNULL, a ISNULL, NOT a = b, a IS NOT b FROM t
SELECT a NOT LIKE 'x!%' ESCAPE '!', a NOT GLOB '*', a NOT BETWEEN 1 AND 2, a IS DISTINCT FROM b FROM t
SELECT a || b * 2, a -> '$.x' ->> 0, json_extract(a, '$.b'), json_array(a -> 'x'), a << 1 | 2 & b FROM t
SELECT 0x10, x'00ff', 1e3, .5, 5., 1_000, 9223372036854775808, 'it''s', 'back\slash', TRUE, - - 1
SELECT substr(a, 1), trim(a, 'x'), max(a, b), iif(a, 1, 2), if(a, 1), char(65), like(a, b), glob(a, b) FROM t
SELECT replace(a, 'x', 'y'), strftime('%Y', a), date('now'), log(a), instr(a, b), CURRENT_TIMESTAMP FROM t
SELECT count(DISTINCT a), count(*), group_concat(a, ',' ORDER BY b DESC), sum(a) FILTER (WHERE b) FROM t
SELECT a FROM t ORDER BY a DESC, b NULLS LAST, a + 1 DESC NULLS FIRST, b COLLATE NOCASE LIMIT 2, 3
SELECT a FROM t LIMIT 1 + 1 OFFSET 2
SELECT a FROM t LIMIT -1 OFFSET 2
SELECT sum(a) OVER (PARTITION BY b ORDER BY a ROWS BETWEEN 1 PRECEDING AND CURRENT ROW EXCLUDE TIES) FROM t
SELECT rank() OVER w, sum(a) OVER (w GROUPS 1 PRECEDING) FROM t WINDOW w AS (ORDER BY a)
SELECT list, struct, interval, date, text, fetch, "select", [a b], `left`, u.offset, offset, end, rows FROM u
SELECT a first, b last, a 'quoted', b AS key, a AS filter FROM t
SELECT (a, b) = (1, 2), (a, b) IN (SELECT a, b FROM t), a IN (), a IN one FROM t
SELECT 1 UNION SELECT 2 INTERSECT SELECT 3 UNION ALL SELECT 4 EXCEPT SELECT 5 ORDER BY 1 LIMIT 2
SELECT CASE a WHEN 1 THEN 2 ELSE 3 END, CASE WHEN a THEN b END FROM t INDEXED BY ta
SELECT j.value FROM main.t NOT INDEXED, json_each(t.a) j GROUP BY 1 HAVING count(*) > 1
WITH x(n) AS NOT MATERIALIZED (SELECT 1) SELECT * FROM x WHERE EXISTS (SELECT 1) AND NOT EXISTS (SELECT 2)
INSERT OR IGNORE INTO t (a) SELECT a FROM u WHERE 1 ON CONFLICT (a) DO UPDATE SET b = excluded.b RETURNING a
INSERT INTO t VALUES (1, (SELECT 2)), (3, 4)
REPLACE INTO t SELECT 1, 2
WITH x AS (SELECT 1 a) INSERT INTO t (a) SELECT a FROM x
UPDATE OR REPLACE t AS x SET (a, b) = (SELECT 1, 2) FROM u, one WHERE u.a = x.a RETURNING b
DELETE FROM t AS x WHERE x.a IN (SELECT a FROM u) RETURNING *
CREATE TEMP TABLE IF NOT EXISTS n AS SELECT a FROM t
""".strip().splitlines()


@pytest.mark.parametrize("sql", STATEMENTS)
def test_round_trip(sql):
    database = apsw.Connection(":memory:")
    database.execute(
        """CREATE TABLE t (a UNIQUE, b); CREATE INDEX ta ON t (b); CREATE TABLE one (a);
        CREATE TABLE u (a, list, struct, interval, date, text, fetch, "select", "a b", "left", offset, end, rows)"""
    )

    def program(statement):
        return [row[1:6] for row in database.execute("EXPLAIN " + statement)]

    assert program(render(parse(sql))) == program(sql), render(parse(sql))


def test_parameters_are_numbered_as_sqlite_numbers_them():
    assert render(parse("SELECT ?, :x, ?5, ?, :x, '?'")) == "SELECT :p1, :p2, :p5, :p6, :p2, '?'"


def test_values_is_a_query_wherever_it_stands():
    sql = "SELECT *, (VALUES (7)), EXISTS (VALUES (1)) FROM (VALUES (1, 2), (3, 4)) v WHERE column1 IN (VALUES (3))"
    assert apsw.Connection(":memory:").execute(render(parse(sql))).fetchall() == [(3, 4, 7, 1)]


def test_keywords_that_sqlite_takes_as_column_names_are_names_here():
    database, tried = apsw.Connection(":memory:"), 0
    for word in sorted(apsw.keywords - {"WITH"}):
        database.execute(f'DROP TABLE IF EXISTS t; CREATE TABLE t ("{word}"); INSERT INTO t VALUES (7)')
        sql = f"SELECT 1, {word}, t.{word} + 1 FROM t WHERE {word} = 7 ORDER BY {word}"
        try:
            rows = database.execute(sql).fetchall()
        except apsw.SQLError:
            continue
        tried += 1
        assert database.execute(render(parse(sql))).fetchall() == rows, word
    assert tried > 80
