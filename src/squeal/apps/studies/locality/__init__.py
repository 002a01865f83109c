"""Menczer's map of the Web: how the content, the links and the meaning of pages go together.

Some random pages are each compared with all others (`sampling`). `pairs` has the tables that take those pairs as they
come, and `paths` those that follow links from the sampled pages, or towards them. `study` puts them together.
"""
