"""Resolve the captures that refer to others: a redirect to its target, and a revisit record to its original.

Either may come before what it refers to, so both wait until the whole archive has been read.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from squeal.formats.archives.captures import Capture, Original, Skipped
from squeal.net.redirects import LOOP, RedirectChain
from squeal.net.replies import Reply
from squeal.store import captures
from squeal.store.bodies import load_document
from squeal.store.captures import Response, Scratch, redirect_response
from squeal.store.database import Store
from squeal.store.history import PastVisit
from squeal.store.writer import Visit

NO_TARGET = "the redirect's target is not in the archive"
_NO_ORIGINAL = Skipped("a revisit whose original is not in the store (import its archive first)")
_SECOND = 1_000_000
# How soon a crawler comes back, with a cookie, to a URL that sent it away. Chosen by judgement.
_RETURN_TIME = 60 * _SECOND
_PARSING_HEADERS = ("content-type", "x-robots-tag")


class References:
    def __init__(self, store: Store, scratch: Scratch) -> None:
        self._store = store
        self._scratch = scratch

    def revisits(self) -> Iterator[Response | Capture | Skipped]:
        """Yield the outcome of each deferred revisit, or a capture whose body must be parsed anew."""
        for capture in self._scratch.revisits():
            original = self._original(capture.original, capture)
            yield self._repeat(original, capture) if original else _NO_ORIGINAL

    def chains(self) -> Iterator[Visit]:
        """Yield a visit for each redirect of this archive, followed to its end."""
        return map(self._follow, self._scratch.redirects())

    def completed_chains(self) -> Iterator[Visit]:
        """Yield the chains of earlier imports whose missing target has now come."""
        for broken in self._scratch.completable_chains(NO_TARGET):
            for at in sorted({broken.began_at, broken.checked_at}):
                yield self._follow(_first_hop(broken, at))

    def _follow(self, response: Response) -> Visit:
        url, at = response.visit.url, response.visit.at
        chain, seen = RedirectChain(url), {url}
        while target := response.next_url:
            chain.add(response.visit.status, target, is_loop=target in seen)
            seen.add(target)
            if chain.error == LOOP and (back := captures.direct_visit_after(self._store, target, at, _RETURN_TIME)):
                response = Response(back.to_visit())
            elif chain.error:
                response = Response(replace(response.visit, verdict="error", error=chain.error))
            else:
                response = self._nearest(target, at) or Response(Visit(target, target, at, "error", error=NO_TARGET))
        return replace(response.visit, url=url, at=at, hops=chain.hops, imported=True)

    def _nearest(self, url: str, at: int, within: float = float("inf")) -> Response | None:
        """Return what `url` gave closest to that time, in this archive or in the store."""
        candidates = []
        if redirect := self._scratch.nearest_redirect(url, at):
            candidates.append((abs(redirect.visit.at - at), redirect))
        if stored := captures.nearest_visit(self._store, url, at):
            is_direct = not stored.hops or (stored.final_url == url and stored.document_id)
            own = Response(replace(stored.to_visit(), hops=())) if is_direct else _first_hop(stored, stored.began_at)
            candidates.append((max(0, stored.began_at - at, at - stored.checked_at), own))
        distance, response = min(candidates, key=lambda candidate: candidate[0], default=(0, None))
        return response if distance <= within else None

    def _original(self, named: Original, capture: Capture) -> Response | None:
        """Find a revisit's original by its digest, by its URL and date, or as the copy that was not modified."""
        for url, at in captures.captures_with_digest(self._store, named.digest) if named.digest else ():
            if found := self._nearest(url, at, within=0):
                return found
        if named.at is not None:
            return self._nearest(named.url, named.at, within=_SECOND)  # the date may be in whole seconds
        if not named.not_modified or not (stored := captures.good_visit_before(self._store, named.url, capture.at)):
            return None
        both = stored.headers, capture.reply.headers
        tags = {headers["etag"].removeprefix("W/") for headers in both if "etag" in headers}
        return Response(replace(stored.to_visit(), hops=())) if len(tags) < 2 else None

    def _repeat(self, original: Response, capture: Capture) -> Response | Capture:
        old, reply = original.visit, capture.reply
        status, headers = reply.status, reply.headers
        if status in (None, 304):
            renewed = {name: value for name, value in headers.items() if not name.startswith("content-")}
            status, headers = old.status, {**old.headers, **renewed}
        parses_alike = old.url == reply.url and all(old.headers.get(n) == headers.get(n) for n in _PARSING_HEADERS)
        if isinstance(old.content, int) and not parses_alike:
            body = load_document(self._store, old.content).body
            return Capture(Reply(reply.url, "ok", status, headers, body), capture.at)
        visit = replace(
            old, url=reply.url, final_url=reply.url, at=capture.at, status=status, headers=headers, imported=True
        )
        return Response(visit, original.next_url)


def _first_hop(chain: PastVisit, at: int) -> Response:
    _, status, next_url = chain.hops[0]
    return redirect_response(chain.url, at, status, next_url)
