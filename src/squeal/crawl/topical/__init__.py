"""Crawling by topic: what a page says, how near that is to the topic, and which links to take next."""
