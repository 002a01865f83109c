"""Measurements of crawlers and of the Web, a module for each."""
