"""Random queries in which every relation is bound, each with SQL for the URLs that it may fetch."""

from dataclasses import dataclass, field

from tests.properties.webs import WORDS

# Each takes rows (u, n) from {rows}, needs the pages of those that pass {keep}, and gives rows (u, n) again.
STAGES = """
SELECT l.dest_url u, l.position n FROM {rows} r JOIN link l ON l.source_url = r.u WHERE {keep}
SELECT l.dest_url u, r.n FROM link l, {rows} r WHERE {keep} AND r.u = l.source_url AND l.anchor <> {word}
SELECT l.dest_url u, r.n FROM {rows} r LEFT JOIN link l ON l.source_url = trim(r.u) AND {keep}
SELECT l.dest_url u, r.n FROM link l RIGHT JOIN {rows} r ON l.source_url = r.u WHERE {keep}
SELECT l.dest_url u, r.n FROM link l LEFT JOIN {rows} r ON l.source_url = r.u WHERE r.n >= 0 AND {keep}
SELECT p.final_url u, r.n FROM {rows} r FULL JOIN page p ON p.url = r.u WHERE r.n >= 0 AND {keep}
SELECT p.final_url u, r.n FROM {rows} r CROSS JOIN page p WHERE NOT (p.url <> r.u OR NOT ({keep}))
SELECT final_url u, n FROM page JOIN (SELECT u url, n FROM {rows} r WHERE {keep}) USING (url)
SELECT url u, n FROM (SELECT u url, n FROM {rows} r WHERE {keep}) NATURAL LEFT JOIN page WHERE title IS NULL
SELECT dest_url u, position n FROM link WHERE source_url IN (SELECT u FROM {rows} r WHERE {keep})
SELECT url u, status / 200 n FROM page p WHERE EXISTS (SELECT 1 FROM {rows} r WHERE r.u = p.url AND {keep})
SELECT url u, 1 n FROM page WHERE (url, 200) IN (SELECT u, status FROM {rows} r WHERE {keep})
SELECT u, n FROM {rows} r WHERE {keep} AND EXISTS (SELECT 1 FROM link WHERE source_url = u AND anchor = {word})
SELECT u, n FROM {rows} r WHERE NOT EXISTS (SELECT 1 FROM page WHERE url = u AND title = {word}) AND {keep}
SELECT u, n FROM {rows} r WHERE {keep} AND u IN (SELECT url FROM page WHERE status = 200)
SELECT u, n FROM {rows} r WHERE {keep} AND u NOTNULL AND u NOT IN (SELECT url FROM page WHERE status = 404)
SELECT u, n FROM {rows} r WHERE NOT ({keep}) OR (SELECT status FROM page WHERE url = u) = 200
SELECT (SELECT max(dest_url) FROM link WHERE source_url = r.u) u, n FROM {rows} r WHERE {keep}
SELECT CASE WHEN {keep} THEN (SELECT final_url FROM page WHERE url = r.u) ELSE u END u, n FROM {rows} r
SELECT (SELECT dest_url FROM link WHERE source_url = u ORDER BY position LIMIT 1) u, n FROM {rows} r WHERE {keep}
SELECT u, (SELECT count(*) FROM (SELECT DISTINCT anchor FROM link WHERE source_url = r.u)) n FROM {rows} r WHERE {keep}
SELECT r.u, c.n FROM {rows} r JOIN (SELECT source_url s, count(*) n FROM link GROUP BY 1) c ON s = r.u WHERE {keep}
SELECT w.d u, w.k n FROM {rows} r JOIN ranked w ON w.s = r.u WHERE {keep}
SELECT b.y u, r.n FROM {rows} r JOIN both_kinds b ON b.x = r.u WHERE {keep}
SELECT d.to_url u, d.hop n FROM {rows} r, redirect d WHERE d.url = r.u AND {keep}
SELECT l.dest_url u, r.n FROM {rows} r LEFT JOIN (page p JOIN link l ON l.source_url = p.url) ON p.url = r.u AND {keep}
SELECT r.u, count(*) n FROM {rows} r JOIN link l ON l.source_url = r.u WHERE {keep} GROUP BY r.u HAVING count(*) > 1
SELECT u, count(*) n FROM {rows} r JOIN tag t ON t.url = r.u AND t.name = 'li' WHERE {keep} GROUP BY u
SELECT a.value u, n FROM {rows} r, att a WHERE a.url = r.u AND a.name = 'href' AND {keep}
SELECT a.value u, n FROM att a JOIN tag t USING (tag_id) JOIN {rows} r ON t.url = r.u WHERE a.name = 'href' AND {keep}
SELECT u, e.position n FROM {rows} r LEFT JOIN element e ON e.url = u AND selector IN ('li a', 'title') WHERE {keep}
SELECT u, h.level n FROM {rows} r LEFT JOIN header h ON h.url = u AND h.text <> {word} WHERE {keep}
SELECT u, (SELECT max(ord) FROM list WHERE url = u) n FROM {rows} r WHERE {keep}
SELECT u, c.col_no n FROM {rows} r JOIN cell c ON c.url = u WHERE {keep} AND c.text <> {word}
SELECT u, n FROM {rows} r WHERE {keep} AND NOT EXISTS (SELECT 1 FROM metadata WHERE url = u AND value = {word})
SELECT u, p.depth n FROM {rows} r JOIN parse p ON p.url = u AND p.component = 'path' WHERE {keep}
SELECT s.url u, n FROM {rows} r JOIN resource s ON s.source_url = u WHERE {keep}
SELECT u, 200 n FROM {rows} r WHERE {keep} EXCEPT SELECT url, status FROM page
SELECT url u, status n FROM page INTERSECT SELECT u, 200 FROM {rows} r WHERE likely({keep})
SELECT url u, 1 n FROM (SELECT u url FROM {rows} r WHERE ({keep}) IS TRUE) JOIN header USING (url)
SELECT u, n FROM {rows} r EXCEPT SELECT u, n FROM {rows} r, page WHERE url = u AND title = {word} AND {keep}
""".strip().splitlines()

VIEWS = """
CREATE VIEW ranked (s, d, k) AS
    SELECT source_url, dest_url, rank() OVER (PARTITION BY source_url ORDER BY dest_url) FROM link;
CREATE VIEW both_kinds AS SELECT url x, final_url y FROM page UNION SELECT source_url, dest_url FROM link
"""


@dataclass
class Query:
    sql: str
    needs: list = field(default_factory=list)  # queries for the oracle


def pipeline(random, web):
    """Stages nested as subqueries, or chained as CTEs."""
    first = _start(random, web)
    rows, needs, ctes = f"({first.sql})", first.needs, []

    def whole(sql):
        return f"WITH {', '.join(ctes)} {sql}" if ctes else sql

    for number in range(random.randint(1, 3)):
        keep = random.choice(["1", "r.n > 0", "r.n % 2 = 0", "r.u LIKE '%a.test%'", "r.u IN (SELECT u FROM other)"])
        needs.append(whole(f"SELECT u FROM {rows} r WHERE {keep}"))
        stage = random.choice(STAGES).format(rows=rows, keep=keep, word=_word(random))
        if f"NOT ({keep}) OR" in stage:
            needs[-1] += f" OR ({keep}) IS NULL"
        if random.random() < 0.5:
            ctes.append(f"stage{number} AS ({stage})")
        rows = f"stage{number}" if ctes and ctes[-1].startswith(f"stage{number}") else f"({stage})"
    ending = random.choice(
        [
            "SELECT * FROM {}",
            "SELECT DISTINCT u FROM {} WHERE n > 0",
            "SELECT u, count(*), sum(n) FROM {} GROUP BY u",
            "SELECT u, sum(n) OVER (ORDER BY u) FROM {}",
            "SELECT * FROM {} ORDER BY n DESC, u LIMIT 4",
            "SELECT u FROM {} UNION SELECT u FROM other",
        ]
    )
    return Query(whole(ending.format(rows)), needs)


def _start(random, web):
    a, b, c = (f"'{url}'" for url in random.sample(web.urls, 3))
    named = [f"VALUES ({a}), ({b}), ({c})"]
    depth = random.randint(1, 3)
    crawl = f"""WITH RECURSIVE crawl (u, n) AS (VALUES ({a}, 0) UNION
        SELECT dest_url, n + 1 FROM crawl {random.choice(["JOIN", "LEFT JOIN"])} link ON source_url = u
        WHERE n < {depth} {random.choice(["", "AND u NOT LIKE '%c.test%'"])})"""
    closure = """WITH RECURSIVE crawl (u) AS (SELECT u FROM seed WHERE n = 1 UNION
        SELECT dest_url FROM link, crawl WHERE source_url = u AND anchor <> 'elm'
        AND NOT EXISTS (SELECT 1 FROM page WHERE url = u AND title = 'ash'))"""
    return random.choice(
        [
            Query("SELECT * FROM seed"),
            Query("SELECT * FROM seed"),
            Query("SELECT coalesce(a.u, b.u) u, b.n FROM seed a FULL JOIN other b USING (n)"),
            Query("SELECT * FROM seed ORDER BY n, u LIMIT 3"),
            Query(f"SELECT dest_url u, position n FROM link WHERE source_url IN ({a}, {b}, {c})", named),
            Query(
                f"SELECT url u, 1 n FROM page WHERE url = {a} OR ({b} = url AND status = 200) OR url IS {c}",
                named,
            ),
            Query(
                "SELECT p.url u, s.n FROM seed s JOIN other o USING (n), page p WHERE p.url IN (s.u, o.u)",
                ["SELECT s.u FROM seed s JOIN other USING (n) UNION SELECT o.u FROM seed JOIN other o USING (n)"],
            ),
            Query(f"{crawl} SELECT * FROM crawl", [f"{crawl} SELECT u FROM crawl WHERE n < {depth}"]),
            Query(f"{closure} SELECT u, 1 n FROM crawl", [f"{closure} SELECT u FROM crawl"]),
        ]
    )


def flat_join(random, web):
    """One FROM with joins of every kind, and conditions about anything wherever they may stand."""
    columns = [("s.u", "s.n")]
    sql = "seed s"
    for number in range(random.randint(1, 3)):
        alias, (earlier, _) = f"t{number}", random.choice(columns)
        table, key, gives = random.choice(
            [
                ("page", "url", ("final_url", "status / 200")),
                ("link", "source_url", ("dest_url", "position")),
                ("link", "source_url", ("dest_url", "position")),
                ("header", "url", ("url", "level")),
                ("other", "u", ("u", "n")),
            ]
        )
        columns.append(tuple(f"{alias}.{column}" for column in gives))
        on = f"{alias}.{key} = {earlier}"
        if random.random() < 0.2:
            on = f"({on} OR {alias}.{key} = {random.choice(columns[:-1])[0]})"
        if random.random() < 0.5:
            on += f" AND {_condition(random, columns)}"
        kinds = ["JOIN", "LEFT JOIN"] + ["RIGHT JOIN", "FULL JOIN"] * (table == "other")
        sql += f" {random.choice(kinds)} {table} {alias} ON {on}"
    where = " AND ".join(_condition(random, columns) for _ in range(random.randrange(3))) or "1"
    selected = ", ".join(column for pair in columns for column in pair)
    return Query(f"SELECT {selected} FROM {sql} WHERE {where}", ["SELECT url FROM page"])


def _condition(random, columns):
    (url, number), (other_url, _) = random.choice(columns), random.choice(columns)
    simple = [
        f"{url} IS NULL",
        f"{url} IS NOT NULL",
        f"{number} > 1",
        f"coalesce({number}, 0) < 2",
        f"{url} <> {other_url}",
        f"{url} NOT LIKE '%b.test%'",
        f"{url} IN (SELECT u FROM other)",
        f"NOT EXISTS (SELECT 1 FROM link x WHERE x.source_url = {url})",
        f"(SELECT title FROM page x WHERE x.url = {url}) IS NOT {_word(random)}",
    ]
    if random.random() < 0.3:
        return f"({random.choice(simple)} OR {_condition(random, columns)})"
    return random.choice(simple)


def _word(random):
    return f"'{random.choice(WORDS)}'"
