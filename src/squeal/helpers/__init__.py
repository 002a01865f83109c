"""Second-hand sources: search engines, backlink sources and archives."""
