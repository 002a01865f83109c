"""What the workbench shows of the store, as named queries. None of them fetches."""

PAGE = {
    "page": """
        MSELECT url, title, final_url, status, verdict, error, content_type, bytes, lang, noindex, needs_javascript,
            fetched_at, checked_at
        FROM page WHERE url = :url""",
    "links_in": """
        MSELECT l.source_url, p.title, l.anchor, l.heading, l.region
        FROM link l JOIN page p ON p.url = l.source_url
        WHERE l.dest_url = :url AND l.source_url <> url(:url) ORDER BY l.region <> 'main', l.source_url, l.position""",
    "links_out": """
        MSELECT l.anchor, l.dest_url, p.verdict, l.heading, l.region
        FROM link l LEFT JOIN page p ON p.url = l.dest_url WHERE l.source_url = :url ORDER BY l.position""",
    "outline": "MSELECT level, text FROM header WHERE url = :url ORDER BY ord",
    "versions": "MSELECT fetched_at, title, md5 FROM page_version WHERE url = :url ORDER BY fetched_at DESC",
}

SITES = {
    "sites": """
        MSELECT host(url) AS host, count(*) AS pages, sum(verdict <> 'ok') AS failed, max(checked_at) AS last_checked,
            min(url) AS first_url
        FROM page GROUP BY 1 ORDER BY 2 DESC, 1"""
}

SITE = {
    "summary": """
        MSELECT host(:url) AS host, count(*) AS pages, coalesce(sum(verdict <> 'ok'), 0) AS failed,
            max(checked_at) AS last_checked
        FROM page WHERE host(url) = host(:url)""",
    "broken_links": """
        MSELECT l.source_url, l.anchor, l.dest_url, p.error
        FROM page p JOIN link l ON l.dest_url = p.url
        WHERE p.verdict = 'gone' AND host(l.source_url) = host(:url) ORDER BY l.dest_url, l.source_url""",
    "top_pages": """
        MSELECT r.url, p.title, round(r.score, 6) AS pagerank FROM pagerank r JOIN page p USING (url)
        WHERE host(r.url) = host(:url) ORDER BY r.score DESC, r.url LIMIT 100""",
    "duplicates": """
        MSELECT url, other_url, round(similarity, 2) AS similarity FROM near_duplicate
        WHERE host(url) = host(:url) AND (url < other_url OR host(other_url) <> host(:url)) ORDER BY cluster, url""",
}

BOOKMARKS = {
    "owners": "MSELECT owner, count(*) AS bookmarks FROM bookmark GROUP BY 1 ORDER BY 1",
    "bookmarks": """
        MSELECT folder, title, url, tags, date(added_at) AS added FROM bookmark
        WHERE owner = :owner AND concat_ws(' ', title, href, folder, tags, note) REGEXP :pattern""",
}
