-- The sitemap offers search engines a page that tells them to stay away.
-- severity: warning
SELECT u.url, 'the sitemap lists it, but it says noindex' AS detail
FROM site_url u
JOIN page p ON p.url = u.url
WHERE u.site = :site AND u.in_sitemap AND u.verdict IN ('alive', 'moved') AND p.noindex;
