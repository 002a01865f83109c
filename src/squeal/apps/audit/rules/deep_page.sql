-- A page is more than three clicks from the start page.
-- severity: notice
-- needs: whole site
SELECT url, depth || ' clicks from the start page' AS detail
FROM site_page
WHERE site = :site AND indexable AND depth > 3;
