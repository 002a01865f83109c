-- Pages have the same content, and none names another as its canonical.
-- severity: warning
SELECT url, format('%,d pages have this content; another is %s', pages, other_url) AS detail
FROM (
    SELECT url, count(*) OVER alike AS pages,
           coalesce(lag(url) OVER in_order, lead(url) OVER in_order) AS other_url
    FROM site_page
    WHERE site = :site AND indexable
    WINDOW alike AS (PARTITION BY content_digest, lang), in_order AS (alike ORDER BY url)
)
WHERE pages > 1;
