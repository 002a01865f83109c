-- The sitemap lists a page to which no links lead from the start page.
-- severity: warning
-- needs: whole site
SELECT url, iif(linked_from = 0, 'no other page links to it', 'only other orphans link to it') AS detail
FROM site_page
WHERE site = :site AND indexable AND in_sitemap AND depth IS NULL;
