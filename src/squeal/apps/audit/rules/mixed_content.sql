-- An HTTPS page loads a file over HTTP.
-- severity: error
SELECT p.url, r.url AS target, 'loads the ' || r.kind || ' ' || r.url || ' over HTTP' AS detail
FROM site_page p
JOIN resource r ON r.source_url = p.url
WHERE p.site = :site AND p.url LIKE 'https:%' AND r.url LIKE 'http:%';
