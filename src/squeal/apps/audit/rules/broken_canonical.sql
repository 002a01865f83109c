-- A page names as its canonical an address that is gone, or that redirects for ever.
-- severity: error
SELECT p.url, u.url AS target, 'its canonical is ' || u.url || ': ' || u.reason AS detail
FROM site_page p
JOIN site_url u ON u.url = p.canonical_url
WHERE p.site = :site AND u.site = :site
  AND (u.verdict IN ('gone', 'soft_404') OR u.reason LIKE '%redirect loop');
