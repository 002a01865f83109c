-- A page has no title, or an empty one.
-- severity: error
SELECT url, 'it has no title' AS detail
FROM site_page
WHERE site = :site AND indexable AND title IS NULL;
