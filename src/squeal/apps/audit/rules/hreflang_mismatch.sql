-- A page names a translation that is gone, that does not name it back, or that claims another language.
-- severity: warning
WITH translation AS (
    SELECT p.url, h.lang, u.url AS target, u.final_url, u.verdict, u.reason,
           max(page_key(back.alternate_url) IN (page_key(p.url), page_key(p.canonical_url))) AS names_back,
           group_concat(back.lang, ' ') FILTER (
               WHERE back.alternate_url = u.final_url AND back.lang <> 'x-default') AS claims
    FROM site_page p
    JOIN hreflang h ON h.url = p.url
    JOIN site_url u ON u.url = h.alternate_url
    LEFT JOIN hreflang back ON back.url = u.url AND u.verdict IN ('alive', 'moved')
    WHERE p.site = :site AND u.site = :site AND p.indexable
      AND u.verdict IN ('alive', 'moved', 'gone', 'soft_404')
    GROUP BY p.url, h.lang, u.url
)
SELECT url, target, 'its ' || lang || ' version, ' || target || ', ' || CASE
           WHEN verdict IN ('gone', 'soft_404') THEN 'is gone: ' || reason
           WHEN final_url = url OR lang = 'x-default' THEN NULL  -- itself, or a page that only offers a choice
           WHEN names_back IS NOT 1 THEN 'does not name it back'
           WHEN ' ' || claims NOT LIKE '% ' || substr(lang, 1, 2) || '%' THEN 'says that it is ' || claims
       END AS detail
FROM translation
WHERE detail IS NOT NULL;
