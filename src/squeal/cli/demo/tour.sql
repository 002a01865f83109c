-- Those commands only write SQL. Join the listing with what each product's own page states.
SELECT css(r.html, 'h3') AS name, number(e.data ->> '$.offers.price') AS price, r.link_url
FROM record r JOIN entity e ON e.url = r.link_url
WHERE r.url = 'shop.test' AND e.type = 'Product';

-- Joins follow links, and only the pages that the query needs are fetched. Here are articles, without their menus.
SELECT a.title, substr(a.text, 1, 60) AS beginning
FROM link l JOIN article a ON a.url = l.dest_url
WHERE l.source_url = 'tides.test/guide/' AND l.region = 'main';

-- A page that fails is a row too. Which links do not work, and why?
SELECT l.anchor, l.dest_url, p.verdict, p.error
FROM link l JOIN page p ON p.url = l.dest_url
WHERE l.source_url = 'tides.test/reading.html' AND p.verdict <> 'ok';

-- The pages are kept, so you can ask them things.
SELECT url, substr(text, 1, 70) AS passage FROM passage WHERE query = 'where do crabs hide?' AND rank <= 2;

-- Your own tables live in the same file, and join with the Web.
CREATE TABLE ring AS SELECT anchor AS name, dest_url AS url FROM link WHERE source_url = 'coastring.test';
SELECT name, count(*) AS links, sum(host(dest_url) <> host(url)) AS outward
FROM ring JOIN link ON source_url = url GROUP BY name;

-- What is cited beside a page, or reads like it, is probably like it.
SELECT url, reason FROM similar WHERE seed_url = 'shorebirds.test' AND rank <= 3;
