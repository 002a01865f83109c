"""URLs in, stored pages out: freshness, budget, redirects, parsing and writing."""
