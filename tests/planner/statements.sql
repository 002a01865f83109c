-- Each statement must give what SQLite gives over the whole web, with every relation bound: see test_statements.py.
-- The tables are those of tests/properties/grammar.py. {a} and {b} are pages with links, and both are in `s`.

-- Subqueries that are evaluated once, and recursion.
WITH RECURSIVE r(u) AS (SELECT url FROM (SELECT url FROM s ORDER BY 1 DESC LIMIT 1)
  UNION SELECT dest_url FROM r JOIN link ON source_url = u) SELECT * FROM r;
WITH RECURSIVE q(u) AS (SELECT {a} UNION SELECT dest_url FROM q JOIN link ON source_url = u),
  r(u) AS (SELECT u FROM q UNION SELECT final_url FROM r JOIN page ON url = u) SELECT * FROM r;
WITH r(u, w) AS (SELECT url, word FROM s UNION SELECT dest_url, upper(anchor) FROM r JOIN link ON source_url = u)
  SELECT u, lower(w) FROM r;
WITH r(w) AS (SELECT 'b' UNION SELECT 'C' UNION SELECT 'a ' UNION SELECT title FROM r, page WHERE url = {a}
  ORDER BY 1 COLLATE NOCASE LIMIT 2) SELECT * FROM r;
WITH r(w) AS (SELECT 'a' COLLATE RTRIM UNION SELECT w || ' ' FROM r, page WHERE url = {a}) SELECT * FROM r;
WITH r(u, n) AS (VALUES ({a}, 0), ({a}, 0)
  UNION ALL SELECT DISTINCT dest_url, n + 1 FROM r JOIN link ON source_url = u WHERE n < 2) SELECT * FROM r;
WITH r(u, n) AS (VALUES ({a}, 0), ({b}, 0) UNION SELECT p.url, coalesce(r.n * 0, 7)
  FROM page p LEFT JOIN r ON r.u = p.url WHERE p.url = {a}) SELECT * FROM r;
SELECT url, (WITH r(k) AS (SELECT n UNION SELECT k + 1 FROM r WHERE k < 3) SELECT count(*) FROM r) FROM s
  JOIN page USING (url);
SELECT url, (WITH r(u) AS (SELECT s.url UNION SELECT dest_url FROM r JOIN link ON source_url = u)
  SELECT count(DISTINCT title) FROM r JOIN page p ON p.url = u) FROM s WHERE n > 0 ORDER BY 1 DESC LIMIT 3;
SELECT l.dest_url FROM link l WHERE source_url = {a} AND {b} NOT IN (
  WITH r(u, d) AS (SELECT final_url, 0 FROM page WHERE url = l.dest_url
    UNION ALL SELECT dest_url, d + 1 FROM r JOIN link ON source_url = u JOIN page ON url = dest_url
    WHERE d < l.position + 1 AND status = 200) SELECT u FROM r);
SELECT url, (WITH r(u) AS (SELECT s.url UNION SELECT dest_url FROM r JOIN link ON source_url = u
  ORDER BY 1 LIMIT 2 OFFSET 1) SELECT max(u) FROM r) FROM s;
SELECT title FROM (SELECT url, upper(title) COLLATE NOCASE AS w FROM page WHERE url = {a} LIMIT 1)
  JOIN page USING (url) WHERE w = title;
WITH c(u, k) AS (SELECT url AS k, -n AS u FROM s WHERE url NOT NULL AND n NOT NULL ORDER BY u, k LIMIT 1)
  SELECT title, url FROM c JOIN page ON url = u;

-- Names.
SELECT p.title FROM s JOIN page p ON p.url IN (SELECT dest_url FROM s JOIN link ON source_url = url);
SELECT x.title, x.n FROM (s JOIN page USING (url)) AS x;
SELECT t.u, x.dest_url FROM t LEFT JOIN (page JOIN link ON source_url = url) x ON x.url = t.u;
SELECT dest_url FROM s JOIN (page p JOIN link ON source_url = url) ON p.url = s.url;
SELECT title FROM ((SELECT url FROM s) a JOIN page p ON p.url = a.url);
SELECT p.title FROM (s) a JOIN (page) p ON p.url = a.url JOIN ((SELECT u FROM t)) b;
SELECT p.title, s.n FROM s JOIN t ON p.title IS NULL LEFT JOIN page p ON p.url = s.url;
SELECT l.dest_url FROM t JOIN link l ON l.source_url = s.url JOIN s ON s.n = t.position;
SELECT * FROM (SELECT q.*, s.* FROM s, (SELECT dest_url AS url FROM link WHERE source_url = {a}) q
  ORDER BY url, 2, 3, 4 COLLATE BINARY LIMIT 2);
SELECT s.*, title FROM s FULL JOIN page USING (url) WHERE url IN (SELECT u FROM t);
SELECT title, 200 AS k, count(*) FROM s JOIN page USING (url) GROUP BY k, title;
SELECT word FROM (SELECT s.word COLLATE BINARY, title FROM s JOIN page USING (url));
SELECT s.rowid, main.s.n, main.page.title FROM main.s JOIN main.page ON page.url = s.url;
SELECT "P"."TITLE", [s].`URL` FROM 's' LEFT NATURAL JOIN (SELECT url, title FROM PAGE) AS 'p';
SELECT title FROM json_each(json_array(s.url)) j, s, page WHERE page.url = j.value;
WITH page AS (SELECT url, upper(title) AS title FROM main.page), s AS MATERIALIZED (SELECT u AS url FROM t)
  SELECT title FROM s JOIN page USING (url);
SELECT stored.url, title, (SELECT count(*) FROM one) FROM stored JOIN page USING (url);

-- VALUES.
VALUES ((SELECT title FROM page WHERE url = {a}), 1), (NULL, 2);
VALUES ({a}) UNION SELECT dest_url FROM link WHERE source_url = {b} EXCEPT VALUES ({b});
WITH p AS (SELECT title FROM page WHERE url = {a}) VALUES ((SELECT * FROM p));
SELECT title FROM page WHERE url IN (WITH x AS (SELECT 1) VALUES ({a}), ({b}));
SELECT s.n, title FROM s, page p WHERE (p.url, status) IN (VALUES (s.url, 200), ({a}, 200));
SELECT title FROM page p WHERE {a} IN (VALUES (p.url));

-- Aggregates and windows.
SELECT n FROM s GROUP BY n HAVING max(url) IN (SELECT url FROM page WHERE status = 200);
SELECT n, max(url) AS m, count(*) AS c FROM s GROUP BY 1
  HAVING EXISTS (SELECT 1 FROM link WHERE source_url = m AND position <= c);
SELECT (SELECT max(p.title)) FROM s JOIN page p USING (url) LIMIT 1;
SELECT count(*), (SELECT title FROM page WHERE url = coalesce(s.url, {a})) FROM s WHERE n > 999;
SELECT max(rowid), (SELECT title FROM page WHERE url = s.url) FROM s;
SELECT CASE WHEN url = {a} THEN sum((SELECT count(*) FROM link WHERE source_url = url)) OVER () END FROM s;
SELECT sum((SELECT count(*) FROM link WHERE source_url = url)) FILTER (WHERE n = 1),
  count(*) FILTER (WHERE url IN (SELECT url FROM page WHERE status = 200)) FROM s;
SELECT (SELECT title FROM page WHERE url = s.url), (SELECT 1 FROM page WHERE url = {a}), count(*) FROM s GROUP BY 1;
SELECT * FROM (SELECT source_url, count(*) OVER (w ORDER BY position) FROM link WINDOW w AS (PARTITION BY source_url))
  WHERE source_url = {a};
SELECT c FROM (SELECT word, count(*) c FROM s JOIN link ON source_url = url GROUP BY word)
  WHERE word = 'fir' COLLATE BINARY;

-- Ways to bind.
SELECT n, title FROM s FULL JOIN page USING (url) WHERE url IN ({a}, {b});
SELECT n, title FROM s NATURAL FULL JOIN page WHERE url IN ({a}, {b}) AND title > '';
SELECT title FROM header FULL JOIN page USING (url) WHERE url = {a} AND level > 0 AND status > 0;
SELECT title, level FROM (SELECT url, title FROM page) FULL JOIN (SELECT url, level FROM header) USING (url)
  WHERE url IN ({a}, {b});
SELECT n, a.dest_url FROM s FULL JOIN link a ON s.n = position
  WHERE source_url IN (SELECT max(b.source_url) FROM link b WHERE b.source_url IS s.url GROUP BY b.source_url);
SELECT n, dest_url FROM s FULL JOIN link l ON dest_url = s.url WHERE l.source_url IS {a};
SELECT title FROM page WHERE (url, status) = (SELECT {a}, 200);
SELECT title FROM page WHERE (url, status) IS (SELECT url, 200 FROM s ORDER BY rowid DESC);
SELECT DISTINCT url, anchor, l.position FROM link l RIGHT JOIN s ON dest_url = s.url
  WHERE (source_url, position) IN (SELECT url, n FROM s);
SELECT title FROM page WHERE NOT (url IS DISTINCT FROM {a}) OR NOT (url IS NOT {b});
SELECT title FROM page WHERE url IN one OR url IN main.one AND url NOT IN (SELECT u FROM t);
SELECT url FROM page UNION SELECT source_url FROM link INTERSECT SELECT url FROM s;
SELECT dest_url FROM link WHERE source_url = {a} EXCEPT SELECT url FROM (SELECT * FROM page WHERE status = 404);
SELECT title FROM page p WHERE EXISTS (SELECT 1 FROM (SELECT n FROM s WHERE s.url = p.url) WHERE n > 0);
SELECT v.title FROM (SELECT a.url, a.final_url, b.url AS next, b.title FROM page a, page b) v
  JOIN link ON source_url = v.final_url AND dest_url = v.next WHERE v.url = {a};
SELECT title FROM s RIGHT JOIN page p ON s.n = p.status WHERE p.url = coalesce(s.url, {a});
SELECT n, (SELECT max(q.title) FROM t LEFT JOIN (one JOIN link ON source_url = s.url) ON one.url = t.u
  JOIN page q ON q.url = dest_url) FROM s;
SELECT url FROM s WHERE url IN (SELECT t.u AS url FROM t WHERE t.position = s.n
  AND {a} IN (SELECT url FROM page) ORDER BY 1 LIMIT 3);
SELECT url FROM s LIMIT (SELECT count(*) * 0 + 99 FROM link WHERE source_url = {a});

-- Writes.
INSERT INTO made VALUES ((SELECT final_url FROM page WHERE url = {a}), 7) ON CONFLICT DO UPDATE SET n = 8;
INSERT INTO made VALUES ('x', {a} IN (SELECT url FROM page WHERE status = 200));
INSERT OR REPLACE INTO made VALUES ('x', 1) UNION ALL SELECT dest_url, 2 FROM link WHERE source_url = {a};
WITH k AS (SELECT 5 AS v) INSERT INTO made AS m SELECT url, status FROM s JOIN page USING (url) WHERE true
  ON CONFLICT (url) DO UPDATE SET n = (SELECT v FROM k LIMIT 1) + excluded.n WHERE m.n NOT IN k
  RETURNING (SELECT count(*) FROM t WHERE u = url LIMIT 1);
INSERT INTO made SELECT max(url), (SELECT status FROM page WHERE url = {a}) FROM s WHERE 1 ON CONFLICT DO NOTHING;
WITH made AS (SELECT {a} AS url) DELETE FROM made WHERE url IN (SELECT p.url FROM made JOIN page p USING (url));
UPDATE made SET n = c FROM (SELECT source_url, count(*) c FROM link GROUP BY 1) l JOIN page p ON p.url = l.source_url
  WHERE l.source_url = made.url RETURNING url;
UPDATE made AS m SET (n, url) = (SELECT status, url FROM page WHERE url = m.url) WHERE url NOT NULL;
UPDATE editable SET n = (SELECT status FROM page WHERE url = editable.url);
