"""The user's own SearXNG, which passes a search on to other engines."""

from __future__ import annotations

import itertools
import re
from collections.abc import AsyncIterator, Mapping
from typing import ClassVar

from squeal.helpers import words
from squeal.helpers.helper import BadReply, Helper, Hit, Session
from squeal.helpers.services.parsing import as_list

_COMMAND = re.compile(r"(?<=\s)[!:<?]+")  # such words choose engines or redirect, even inside a phrase


class SearXNG(Helper):
    name = "searxng"
    advice: ClassVar[Mapping[int, str]] = {
        403: "add json to search.formats in the instance's settings.yml",
        429: "its limiter allows few API requests; use an instance of your own",
    }

    async def search(self, session: Session, query: str) -> AsyncIterator[Hit]:
        text = _COMMAND.sub("", words.literal(query))
        seen: set[str] = set()
        engines: set[str] = set()
        for page in itertools.count(1):
            reply = await session.json("/search", {"q": text, "format": "json", "pageno": page})
            new = [row for row in as_list(reply["results"]) if row.get("url") and row["url"] not in seen]
            down = {engine for engine, *_ in reply.get("unresponsive_engines", [])}
            # Some engine is nearly always down. That is an outage only if it may explain an empty page.
            if not new and (down & engines if seen else down):
                raise BadReply(f"no reply from its engines: {', '.join(sorted(down))}")
            if down:
                session.notice(f"no reply from some of its engines: {', '.join(sorted(down))}")
            if not new:  # nothing else marks the last page
                return
            for row in new:
                seen.add(row["url"])
                engines.update(row.get("engines", []))
                yield Hit(row["url"], row.get("title"), row.get("content"))
