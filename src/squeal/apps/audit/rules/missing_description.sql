-- A page has no description for search results to show.
-- severity: notice
SELECT url, 'it has no meta description' AS detail
FROM site_page
WHERE site = :site AND indexable AND description IS NULL;
