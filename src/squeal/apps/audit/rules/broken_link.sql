-- A page links to an address that is gone.
-- severity: error
SELECT p.url, u.url AS target, 'links to ' || u.url || ': ' || u.reason AS detail
FROM site_page p
JOIN link l ON l.source_url = p.url
JOIN site_url u ON u.url = l.dest_url
WHERE p.site = :site AND u.site = :site AND u.verdict IN ('gone', 'soft_404');
