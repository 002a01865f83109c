"""The Internet Archive's Wayback Machine, through its CDX index."""

from __future__ import annotations

from collections.abc import AsyncIterator

from squeal.helpers.helper import Helper, HelperFailed, Parameters, Rate, Session, Snapshot, Unanswerable
from squeal.helpers.privacy import without_credentials
from squeal.helpers.services.parsing import as_list, capture, read_captures

_PAGE: Parameters = {"limit": 1000, "showResumeKey": "true"}


class Wayback(Helper):
    name = "wayback"
    rate = Rate(24, 60)  # four fifths of the limit

    async def snapshots(self, session: Session, url: str) -> AsyncIterator[Snapshot]:
        captures, more = await self._page(session, url, _PAGE)
        for snapshot in captures:
            yield snapshot
        if not more:
            return
        # A popular page has millions. Take the last, and the first of each month.
        for snapshot in (await self._page(session, url, {"limit": -1}))[0]:
            yield snapshot
        while more:
            captures, more = await self._page(session, url, {**_PAGE, "collapse": "timestamp:6", "resumeKey": more})
            for snapshot in captures:
                yield snapshot

    async def _page(self, session: Session, url: str, options: Parameters) -> tuple[list[Snapshot], str | None]:
        """Return a page of captures, and the key to the next page."""
        try:
            reply = await session.json(
                "/cdx/search/cdx", {"url": url, "matchType": "exact", "output": "json", **options}
            )
        except HelperFailed as error:
            if error.reply and "AccessControl" in error.reply.headers.get("x-archive-wayback-runtime-error", ""):
                raise Unanswerable(f"{without_credentials(url)} is excluded from the archive") from None
            raise
        rows, resume_key = as_list(reply), None
        if len(rows) >= 2 and rows[-2] == []:
            rows, resume_key = rows[:-2], rows[-1][0]
        replay = f"{without_credentials(self.settings.wayback_url)}/web"

        def read(row: list[str]) -> Snapshot:
            record = dict(zip(rows[0], row, strict=True))
            time = record["timestamp"]
            # `id_` asks for the page as it was, without the archive's banner and rewritten links.
            return capture(time, record["statuscode"], f"{replay}/{time}id_/{record['original']}")

        return read_captures(session, url, rows[1:], read), resume_key
