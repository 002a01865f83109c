-- A page has no main heading.
-- severity: warning
SELECT url, iif(h1 IS NULL, 'it has no h1', 'its h1 is empty') AS detail
FROM site_page
WHERE site = :site AND indexable AND coalesce(h1, '') = '';
