"""Crawling: which pages to visit, in which order, and how to go on after a stop."""
