"""Everything costly that is done to a body before it is stored. Runs in this process or in a worker."""

from __future__ import annotations

from squeal.document import read_response
from squeal.document.isolation import TOO_MUCH_MEMORY
from squeal.document.robots import header_rules
from squeal.errors import DataError
from squeal.mining.stuffing import may_hide_stuffing
from squeal.store.bodies import pack
from squeal.store.compression import compress
from squeal.store.writer import Content, Links


def read_content(url: str, body: bytes, content_type: str | None, robots_header: str | None) -> Content:
    document = read_response(url, body, content_type)
    facts = document.facts
    if robots_header:
        rules = header_rules(robots_header)
        facts = facts._replace(
            noindex=facts.noindex or "noindex" in rules,
            nofollow=facts.nofollow or "nofollow" in rules,
        )
    may_be_stuffed = document.can_hide_text and may_hide_stuffing(body, facts.encoding or "")
    links, extract = Links.of(facts.links), document.extract and compress(document.extract)
    return Content(pack(body), content_type, facts._replace(links=[]), links, may_be_stuffed, extract=extract)


def try_read_content(url: str, body: bytes, content_type: str | None, robots_header: str | None) -> Content | str:
    """Return the content, or why there is none: one odd page must not end a crawl."""
    try:
        return read_content(url, body, content_type, robots_header)
    except MemoryError:
        return TOO_MUCH_MEMORY
    except DataError as error:
        return str(error)
    except Exception as error:
        return f"the page cannot be parsed ({type(error).__name__}: {error})"
