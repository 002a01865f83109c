-- An address of the site redirects for ever.
-- severity: error
SELECT url, reason || coalesce('; found on ' || found_on, '; found in the sitemap') AS detail
FROM site_url
WHERE site = :site AND internal
  AND (reason LIKE '%redirect loop' OR reason LIKE '%more than % redirects');
