"""What a body means for its visit, whether it was fetched or imported."""

from __future__ import annotations

from squeal import urls
from squeal.pages.content import TOO_MUCH_MEMORY
from squeal.pages.parsers import Parsers
from squeal.store.writer import Visit


async def read_into(visit: Visit, body: bytes, parsers: Parsers) -> str | None:
    """Give the visit its content, unless the page only sends the reader on. Returns where to."""
    content = await parsers.read(visit.url, body, visit.headers.get("content-type"), visit.headers.get("x-robots-tag"))
    if isinstance(content, str):
        visit.verdict, visit.error = "too_big" if content == TOO_MUCH_MEMORY else "error", content
    elif content.facts.bot_wall:
        visit.verdict, visit.error = "blocked", f"HTTP {visit.status} with a check for robots in place of the page"
    elif visit.verdict == "ok":
        if urls.is_http(content.facts.refresh_url or ""):
            return content.facts.refresh_url
        visit.content = content
    return None
