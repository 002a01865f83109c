export default {
  "Broken links on a page": `SELECT l.anchor, l.dest_url, p.verdict, p.status
FROM link l JOIN page p ON p.url = l.dest_url
WHERE l.source_url = 'example.org' AND p.verdict IN ('gone', 'error')`,

  "Titles of the pages that a page links to": `SELECT DISTINCT p.url, p.title, p.status
FROM link l JOIN page p ON p.url = l.dest_url
WHERE l.source_url = 'example.org'`,

  "The tables on a page": `SELECT table_no, row_no, heading, text FROM cell WHERE url = 'example.org'`,

  "Who links to a page": `SELECT source_url, anchor, heading FROM link WHERE dest_url = 'example.org'`,

  "A site, two links deep": `WITH RECURSIVE site(url, depth) AS (
  VALUES (url('example.org'), 0)
  UNION
  SELECT dest_url, depth + 1 FROM site JOIN link ON source_url = site.url
  WHERE depth < 2 AND host(dest_url) = host(site.url)
)
SELECT url, min(depth) AS depth, title FROM site JOIN page USING (url) GROUP BY url`,

  "The most cited sites in the store": `MSELECT site(dest_url) AS site, count(DISTINCT source_url) AS citing_pages
FROM link WHERE site(dest_url) <> site(source_url)
GROUP BY 1 ORDER BY 2 DESC LIMIT 50`,
};
