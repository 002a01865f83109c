-- A page is a row. Asking for it fetches it.
SELECT title, status, bytes FROM page WHERE url = 'tides.test';

-- So are the things on it. Squeal finds a listing's records and its next page by their structure.
SELECT css(r.html, 'h3') AS name, number(css(r.html, '.price')) AS price, r.link_url
FROM pagination p JOIN record r ON r.url = p.page_url
WHERE p.url = 'shop.test';

-- Which links on a page do not work, and why? Squeal fetches the page, then its targets.
SELECT l.anchor, l.dest_url, p.verdict, p.error
FROM link l JOIN page p ON p.url = l.dest_url
WHERE l.source_url = 'tides.test/reading.html' AND p.verdict <> 'ok';

-- EXPLAIN shows the steps and what they would fetch, without fetching.
EXPLAIN SELECT p.title FROM link l JOIN page p ON p.url = l.dest_url
WHERE l.source_url = 'shorebirds.test';

-- A crawl is a recursive query. Pages that are already stored are not fetched again.
WITH RECURSIVE site(url) AS (
  VALUES ('http://tides.test/')
  UNION
  SELECT dest_url FROM site JOIN link ON source_url = site.url WHERE host(dest_url) = 'tides.test'
)
SELECT url, final_url, title FROM site JOIN page USING (url);

-- Your own tables live in the same file, and join with the Web.
CREATE TABLE ring AS SELECT anchor AS name, dest_url AS url FROM link WHERE source_url = 'coastring.test';
SELECT name, count(*) AS links, sum(host(dest_url) <> host(url)) AS outward
FROM ring JOIN link ON source_url = url GROUP BY name;

-- Links can be followed backwards, through the pages seen so far.
SELECT source_url, anchor, heading FROM link WHERE dest_url = 'shorebirds.test';

-- What is cited beside a page, or reads like it, is probably like it.
SELECT url, reason FROM similar WHERE seed_url = 'shorebirds.test' AND rank <= 3;
