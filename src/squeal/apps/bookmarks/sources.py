"""TRANSITIONAL"""

from squeal.apps.bookmarks import describe_skipped
from squeal.apps.bookmarks.importing import read_sources

__all__ = ["describe_skipped", "read_sources"]
