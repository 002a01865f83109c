"""The `search` command's query on `rcontains`, and the type of its rows."""

from typing import NamedTuple

# The best of each helper first, and each page once.
SEARCH = """
SELECT row_number() OVER (ORDER BY rank, helper <> 'local', helper) AS rank, url, title, snippet, helper
FROM (SELECT min(rank) AS rank, url, title, snippet, helper FROM rcontains WHERE value = ?1 AND rank <= ?2 GROUP BY url)
ORDER BY 1 LIMIT ?2"""


class SearchResult(NamedTuple):
    rank: int
    url: str
    title: str | None
    snippet: str | None
    helper: str
