-- A page loads a script or a style sheet that is gone.
-- severity: error
SELECT p.url, u.url AS target, 'loads the ' || r.kind || ' ' || u.url || ': ' || u.reason AS detail
FROM site_page p
JOIN resource r ON r.source_url = p.url AND r.kind IN ('script', 'style')
JOIN site_url u ON u.url = r.url
WHERE p.site = :site AND u.site = :site AND u.verdict IN ('gone', 'soft_404');
