-- A page names as its canonical an address that is gone, that loops, or that says noindex.
-- severity: error
SELECT p.url, u.url AS target, 'its canonical is ' || u.url || ': ' || u.reason AS detail
FROM site_page p
JOIN site_url u ON u.url = p.canonical_url
WHERE p.site = :site AND u.site = :site
  AND (u.verdict IN ('gone', 'soft_404') OR u.reason LIKE '%redirect loop')
UNION ALL
SELECT p.url, u.url,
       'its canonical is ' || u.url || ': ' || iif(original.noindex, 'it says noindex', 'it names this page in turn')
FROM site_page p
JOIN site_url u ON u.url = p.canonical_url
JOIN page own ON own.url = p.url
JOIN page original ON original.url = u.url
WHERE p.site = :site AND u.site = :site AND u.verdict IN ('alive', 'moved')
  AND page_key(u.final_url) <> page_key(p.url) AND NOT own.noindex
  AND (original.noindex OR original.canonical_url = p.url);
