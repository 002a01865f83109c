"""Wikipedia, or any other MediaWiki: its search, and the links in its articles."""

from __future__ import annotations

import re
from collections.abc import AsyncIterator
from typing import Any
from urllib.parse import quote, unquote, urljoin

from squeal import urls
from squeal.helpers import words
from squeal.helpers.helper import Backlink, BadReply, Helper, HelperFailed, Hit, Parameters, Rate, Session, Unanswerable
from squeal.helpers.services.parsing import as_list, plain_text
from squeal.settings import Settings

_WIKIMEDIA = re.compile(
    r"(^|\.)(wik(ipedia|imedia|idata|ibooks|inews|iquote|isource|iversity|ivoyage|tionary)|mediawiki)\.org$"
)
_WILDCARDS = re.compile(r"[*?~\\]")  # they keep their meaning inside quotes
_QUERY: Parameters = {"action": "query", "format": "json", "formatversion": 2, "meta": "siteinfo"}
_MAX_QUERY = 300
_MAX_ROWS = 500
_LAST_OFFSET = 10_000
_ERRORS: dict[str, type[Exception]] = {
    **dict.fromkeys(("invalidtitle", "badquery"), Unanswerable),
    **dict.fromkeys(("maxlag", "ratelimited", "readapidenied"), HelperFailed),
}


class Wikipedia(Helper):
    name = "wikipedia"

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        url = settings.wikipedia_url
        self._api = "" if url.endswith(".php") else "/w/api.php"
        self._articles = f"{urls.origin(url)}/wiki/$1"  # until the wiki says otherwise
        self._anonymous = not settings.contact and bool(_WIKIMEDIA.search(urls.host(url) or ""))
        self.rate = Rate(10 if self._anonymous else 200, 60)

    async def search(self, session: Session, query: str) -> AsyncIterator[Hit]:
        text = words.literal(_WILDCARDS.sub(" ", query))
        if len(text) > _MAX_QUERY:
            raise Unanswerable(f"it takes no search of more than {_MAX_QUERY} characters")
        size = min(session.wanted, _MAX_ROWS)
        async for row in self._list(session, "search", {"srsearch": text, "srwhat": "text", "srlimit": size}):
            yield Hit(self._url_of(row["title"]), row["title"], plain_text(row.get("snippet")))

    async def backlinks(self, session: Session, targets: tuple[str, ...]) -> AsyncIterator[Backlink]:
        (target,) = targets
        prefix = urls.as_cited(target) if "?" not in target else target.partition("://")[2]
        for protocol in ("https", "http"):  # MediaWiki 1.39 searches only one at a time
            wanted: Parameters = {"euquery": prefix.partition("*")[0], "euprotocol": protocol}
            async for row in self._list(session, "exturlusage", {**wanted, "eunamespace": 0, "eulimit": _MAX_ROWS}):
                yield Backlink(self._url_of(row["title"]), row["url"])
        if title := self._title_of(target):
            wanted = {"bltitle": title, "blnamespace": 0, "blfilterredir": "nonredirects", "bllimit": _MAX_ROWS}
            async for row in self._list(session, "backlinks", wanted):
                yield Backlink(self._url_of(row["title"]), target)

    async def _list(self, session: Session, name: str, parameters: Parameters) -> AsyncIterator[Any]:
        if self._anonymous:
            session.notice("set contact to your email or URL; without it Wikimedia allows 10 requests a minute")
        position: dict[str, Any] = {}
        while position.get("sroffset", 0) < _LAST_OFFSET:
            reply = await session.json(self._api, {**_QUERY, "list": name, **parameters, **position})
            if error := reply.get("error"):
                raise _ERRORS.get(error["code"], BadReply)(f"{error['code']}: {error.get('info', '')}")
            if site := reply["query"].get("general"):
                self._articles = urljoin(self._articles, site["server"] + site["articlepath"])
            for row in as_list(reply["query"][name]):
                yield row
            if not (position := reply.get("continue")):  # an empty page may have one
                return

    def _url_of(self, title: str) -> str:
        return self._articles.replace("$1", quote(title.replace(" ", "_"), safe=";@$!*(),/:"))

    def _title_of(self, url: str) -> str | None:
        before, _, after = self._articles.partition("://")[2].partition("$1")
        match = re.fullmatch(f"https?://{re.escape(before)}([^?]+){re.escape(after)}", url)
        return unquote(match[1]) if match else None
