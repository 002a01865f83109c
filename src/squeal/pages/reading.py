"""What a body means for its visit, whether it was fetched or imported."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from squeal import urls
from squeal.browser.interface import Loaded, PageWarning, Steps
from squeal.document import read_stored
from squeal.document.isolation import TOO_MUCH_MEMORY
from squeal.document.readers import RENDERED, stated_type
from squeal.net.replies import Reply
from squeal.net.statuses import bot_wall, keeps_error_body
from squeal.pages.parsers import Parsers
from squeal.store import renderings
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
        return visit, await _read_into(visit, reply.body, stated_type(reply.headers), parsers)
    return visit, reply.location and urls.with_route(reply.location, reply.url.partition("#")[2])  # as browsers do


async def with_rendering(
    plain: Visit,
    html: bytes,
    steps: Steps,
    loaded: Sequence[Loaded],
    parsers: Parsers,
    maxpage: int,
    warnings: Sequence[PageWarning] = (),
) -> tuple[Visit, str | None]:
    """As `outcome_of`, for a page that has been read as it was received, and of which a browser then made `html`."""
    if len(html) > maxpage:
        error = f"the rendered page is larger than maxpage ({maxpage:,} bytes)"
        return replace(plain, content=None, verdict="too_big", error=error, size_limit=maxpage), None
    visit = replace(plain, content=None)
    location = await _read_into(visit, html, RENDERED, parsers)
    if isinstance(visit.content, Content) and isinstance(plain.content, Content):
        source = renderings.pack(plain.content.body, plain.content.facts.needs_javascript, steps, loaded, warnings)
        visit.content = visit.content._replace(rendered_from=source)
    return visit, location


async def _read_into(visit: Visit, body: bytes, content_type: str | None, parsers: Parsers) -> str | None:
    """Give the visit its content, unless the page is only a meta refresh: then return its target."""
    content = await parsers.read(visit.url, body, content_type, visit.headers.get("x-robots-tag"))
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
