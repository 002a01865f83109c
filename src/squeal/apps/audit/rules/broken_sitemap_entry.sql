-- The sitemap lists an address that is gone.
-- severity: warning
SELECT url, 'the sitemap lists it: ' || reason AS detail
FROM site_url
WHERE site = :site AND in_sitemap AND verdict IN ('gone', 'soft_404');
