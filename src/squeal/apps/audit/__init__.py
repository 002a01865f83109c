"""Audit a site: crawl it, describe it in relations, and run a short SQL file for each kind of fault."""
