"""What a body means for its visit, whether it was fetched or imported."""

from __future__ import annotations

from squeal import urls
from squeal.net.replies import Reply
from squeal.net.statuses import bot_wall
from squeal.pages.content import TOO_MUCH_MEMORY
from squeal.pages.parsers import Parsers
from squeal.store.writer import Visit


async def outcome_of(reply: Reply, at: int, parsers: Parsers, maxpage: int) -> tuple[Visit, str | None]:
    """Return the visit of this URL alone, and the URL that it redirects to, if any."""
    visit = Visit(reply.url, reply.url, at, reply.verdict, reply.status, reply.error, reply.headers)
    if reply.status == 304:
        visit.verdict, visit.error = "error", "HTTP 304 Not Modified, to a request that set no condition"
    elif reply.verdict == "too_big":
        visit.size_limit = maxpage
    elif not reply.location and (reply.verdict == "ok" or reply.body):
        return visit, await _read_into(visit, reply.body, parsers)
    return visit, reply.location


async def _read_into(visit: Visit, body: bytes, parsers: Parsers) -> str | None:
    """Give the visit its content, unless the page is only a meta refresh: then return its target."""
    content = await parsers.read(visit.url, body, visit.headers.get("content-type"), visit.headers.get("x-robots-tag"))
    if isinstance(content, str):
        visit.verdict, visit.error = "too_big" if content == TOO_MUCH_MEMORY else "error", content
    elif content.facts.bot_wall:
        visit.verdict, visit.error = "blocked", bot_wall(visit.status)
    elif visit.verdict == "ok":
        if urls.is_http(content.facts.refresh_url or ""):
            return content.facts.refresh_url
        visit.content = content
    return None
