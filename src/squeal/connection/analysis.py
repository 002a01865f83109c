"""Questions about the stored pages."""

from __future__ import annotations

from squeal.apps.search import SEARCH, SearchResult
from squeal.connection.base import BaseConnection


class AnalysisMethods(BaseConnection):
    def search(self, words: str, limit: int = 10) -> list[SearchResult]:
        """Pages with all these words and "phrases", from each helper in turn."""
        return [SearchResult(*row) for row in self.execute(SEARCH, [words, limit])]
