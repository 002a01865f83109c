-- Pages in the same language share a title.
-- severity: warning
SELECT url, format('%,d pages have the title "%s"; another is %s', pages, title, other_url) AS detail
FROM (
    SELECT url, title, count(*) OVER alike AS pages,
           coalesce(lag(url) OVER in_order, lead(url) OVER in_order) AS other_url
    FROM site_page
    WHERE site = :site AND indexable AND title IS NOT NULL
    WINDOW alike AS (PARTITION BY title, lang), in_order AS (alike ORDER BY url)
)
WHERE pages > 1;
