-- An address of the site answers with a 5xx status.
-- severity: error
SELECT u.url, 'HTTP ' || p.status || coalesce('; found on ' || u.found_on, '') AS detail
FROM site_url u
JOIN page p ON p.url = u.url
WHERE u.site = :site AND u.internal AND u.verdict = 'unknown' AND p.status >= 500;
