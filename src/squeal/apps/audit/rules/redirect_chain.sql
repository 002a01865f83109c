-- An address that the site uses takes two or more redirects to reach its page.
-- severity: warning
SELECT u.url,
       u.redirects || ' redirects: ' || group_concat(r.to_url, ' then ' ORDER BY r.hop)
           || coalesce('; found on ' || u.found_on, '; found in the sitemap') AS detail
FROM site_url u
JOIN redirect r ON r.url = u.url
WHERE u.site = :site AND u.internal AND u.redirects >= 2 AND u.verdict IN ('alive', 'moved')
  AND (u.found_on IS NOT NULL OR u.in_sitemap)  -- not the start, which only you typed
  AND u.final_url <> u.url                      -- nor a detour to set a cookie
GROUP BY u.url;
