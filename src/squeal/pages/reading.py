"""What a body means for its visit, whether it was fetched or imported."""

from __future__ import annotations

import re

from squeal import urls
from squeal.document import read_stored
from squeal.net.replies import Reply
from squeal.net.statuses import bot_wall, keeps_error_body
from squeal.pages.content import TOO_MUCH_MEMORY
from squeal.pages.parsers import Parsers
from squeal.store.writer import Content, Visit

_MESSAGE_TYPE = re.compile(r"text/plain|application/(?:[\w.-]+\+)?json", re.IGNORECASE)
_MAX_MESSAGE = 200  # characters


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
        if visit.verdict == "ok":  # a failure's status has said more
            visit.verdict, visit.error = "too_big" if content == TOO_MUCH_MEMORY else "error", content
    elif content.facts.bot_wall:
        visit.verdict, visit.error = "blocked", bot_wall(visit.status)
    elif visit.verdict == "ok":
        if urls.is_http(content.facts.refresh_url or ""):
            return content.facts.refresh_url
        visit.content = content
    elif keeps_error_body(visit.verdict, visit.status, content.content_type or ""):
        _keep_error_body(visit, body, content)
    return None


def _keep_error_body(visit: Visit, body: bytes, content: Content) -> None:
    """Keep what the server said. An API's message is short and to the point, so it joins the reason too."""
    document = read_stored(visit.url, body, content.content_type, content.facts.encoding, content.facts.is_html)
    visit.error_body = document.contents
    if visit.error_body and _MESSAGE_TYPE.match(content.content_type or ""):
        visit.error = f"{visit.error}: {' '.join(visit.error_body.split())[:_MAX_MESSAGE]}"
