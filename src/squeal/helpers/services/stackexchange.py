"""One Stack Exchange site: the questions and answers that cite a URL."""

from __future__ import annotations

from collections.abc import AsyncIterator, Mapping
from typing import ClassVar

from squeal import urls
from squeal.helpers.helper import Backlink, Helper, HelperFailed, Parameters, Rate, Session
from squeal.helpers.services.parsing import as_list

_MAX_PAGE_SIZE, _MAX_PAGES = 100, 25


class StackExchange(Helper):
    name = "stackexchange"
    rate = Rate(10, 1)  # 30 a second brings a ban
    advice: ClassVar[Mapping[int, str]] = {
        400: "it is throttling, the day's quota is used up, or stackexchange-key or stackexchange-site is wrong"
    }

    async def backlinks(self, session: Session, targets: tuple[str, ...]) -> AsyncIterator[Backlink]:
        (target,) = targets
        site = self.settings.stackexchange_site
        request: Parameters = {
            "site": site,
            "url": urls.as_cited(target),
            "pagesize": min(session.wanted, _MAX_PAGE_SIZE),
        }
        if self.key:
            request = {**request, "key": self.key}
        for page in range(1, _MAX_PAGES + 1):
            reply = await session.json("/search/excerpts", {**request, "page": page})
            session.pause(reply.get("backoff", 0))
            if "error_id" in reply:
                raise HelperFailed(f"{reply.get('error_name')}: {reply.get('error_message')}")
            for item in as_list(reply["items"]):
                is_answer = item["item_type"] == "answer"
                path = f"a/{item['answer_id']:d}" if is_answer else f"questions/{item['question_id']:d}"
                yield Backlink(f"https://{site}/{path}")
            if not reply["has_more"]:
                return
