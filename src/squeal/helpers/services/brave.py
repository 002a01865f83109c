"""Brave Search: a paid index of the whole Web."""

from __future__ import annotations

import json
import re
from collections.abc import AsyncIterator, Mapping
from typing import ClassVar

from squeal.helpers import words
from squeal.helpers.helper import Helper, HelperFailed, Hit, Parameters, Session, Unanswerable
from squeal.helpers.services.parsing import as_list, plain_text

_MAX_CHARACTERS, _MAX_WORDS = 400, 50
_MAX_COUNT, _MAX_PAGES = 20, 10
_AS_TYPED: Parameters = {"spellcheck": "false", "text_decorations": "false"}


class Brave(Helper):
    name = "brave"
    may_store = False
    advice: ClassVar[Mapping[int, str]] = {422: "check brave-key", 429: "the key's quota is used up"}

    @property
    def headers(self) -> Mapping[str, str]:
        return {"X-Subscription-Token": self.key or ""}

    async def search(self, session: Session, query: str) -> AsyncIterator[Hit]:
        text = words.literal(query)
        if len(text) > _MAX_CHARACTERS or len(text.split()) > _MAX_WORDS:
            raise Unanswerable(f"it takes no search of more than {_MAX_CHARACTERS} characters or {_MAX_WORDS} words")
        count = min(session.wanted, _MAX_COUNT)
        for page in range(_MAX_PAGES):
            response = await session.get("/web/search", {"q": text, "count": count, "offset": page, **_AS_TYPED})
            session.pause(_until_refilled(response.headers))
            reply = json.loads(response.body)
            if error := reply.get("error"):
                raise HelperFailed(f"{error.get('code')}: {error.get('detail')}")
            for row in as_list(reply["web"]["results"]) if "web" in reply else []:
                yield Hit(row["url"], plain_text(row.get("title")), plain_text(row.get("description")))
            if not reply["query"].get("more_results_available"):
                return


def _until_refilled(headers: Mapping[str, str]) -> int:
    """Return the seconds to wait. Each header has a number for each quota, and a limit of 0 is no limit."""
    columns = (re.findall(r"\d+", headers.get(f"x-ratelimit-{name}", "")) for name in ("limit", "remaining", "reset"))
    quotas = zip(*columns, strict=False)
    return max((int(reset) for limit, left, reset in quotas if int(limit) and not int(left)), default=0)
