"""Requests and responses as the browser's DevTools protocol writes them, and as Squeal's client does."""

from __future__ import annotations

import http.client
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from squeal import urls
from squeal.document import read_response
from squeal.net.replies import Reply

# The client sets these itself. It is not to pass for Chrome, so the browser's hints at its brand stay behind too.
_UNSENT = ("cookie", "user-agent", "accept-encoding", "content-length", "host", "connection", "sec-ch-")
# Bodies come whole and decompressed. The others would make the browser remember, download or connect.
_WITHHELD = frozenset(
    {
        "content-encoding",
        "content-length",
        "transfer-encoding",
        "cache-control",
        "alt-svc",
        "nel",
        "report-to",
        "reporting-endpoints",
        "strict-transport-security",
        "accept-ch",
        "critical-ch",
    }
)
_WITHHELD_OF_PAGE = frozenset({"content-disposition", "link", "refresh"})


class InterceptedRequest(NamedTuple):
    """A request that the browser wants to make."""

    url: str
    fragment: str
    method: str
    kind: str  # the protocol's resource type: Script, XHR and so on
    headers: Mapping[str, str]
    cookie: str
    body: bytes | None
    is_navigation: bool  # of the page itself, not of a frame in it
    is_optional: bool  # a prefetch or an icon


class Response(NamedTuple):
    status: int
    headers: Sequence[tuple[str, str]] = ()
    body: bytes = b""

    def for_browser(self) -> dict[str, Any]:
        """Return the arguments of the command `Fetch.fulfillRequest`."""
        # With nothing in the browser's own cache, each page is seen to ask for all that it uses.
        headers = [*self.headers, ("cache-control", "no-store")]
        return {
            "responseCode": self.status,
            "responsePhrase": http.client.responses.get(self.status, "Unknown"),
            "responseHeaders": [{"name": name, "value": value} for name, value in headers],
            "body": b64encode(self.body).decode(),
        }


NO_CONTENT = Response(204)


def read_request(event: Mapping[str, Any], main_frame: str) -> InterceptedRequest:
    """Read the event `Fetch.requestPaused`."""
    request, kind = event["request"], event["resourceType"]
    by_lowercase = {name.lower(): value for name, value in request["headers"].items()}
    parts = [b64decode(entry.get("bytes", "")) for entry in request.get("postDataEntries", ())]
    if by_lowercase.get("accept") == "text/event-stream" and request["method"] == "GET":
        kind = "EventSource"  # which the browser reports as XHR
    is_icon = kind == "Other" and by_lowercase.get("accept", "").startswith("image/")
    return InterceptedRequest(
        url=urls.normalize(request["url"]) or request["url"],
        fragment=request.get("urlFragment", "").removeprefix("#"),
        method=request["method"],
        kind=kind,
        headers={name: value for name, value in request["headers"].items() if not name.lower().startswith(_UNSENT)},
        cookie=by_lowercase.get("cookie", ""),
        body=b"".join(parts) if parts else None,
        is_navigation=kind == "Document" and event["frameId"] == main_frame,
        is_optional=is_icon or "prefetch" in by_lowercase.get("sec-purpose", by_lowercase.get("purpose", "")),
    )


def response_of(reply: Reply, set_cookie_headers: Sequence[str] = ()) -> Response | None:
    """Return a reply as the browser is to see it, or None if it has no status or its body was lost."""
    if reply.status is None or (reply.verdict != "ok" and reply.status < 400):
        return None
    headers = [(name, value) for name, value in reply.headers.items() if name not in _WITHHELD]
    return Response(reply.status, [*headers, *(("set-cookie", value) for value in set_cookie_headers)], reply.body)


def response_of_page(page: Reply) -> Response | None:
    """Return the page as HTML in the encoding that Squeal reads it in, whatever its headers say."""
    headers = {name: value for name, value in page.headers.items() if name not in _WITHHELD_OF_PAGE}
    content_type = headers.get("content-type", "")
    if page.body.isascii() or "charset=" in content_type.lower():
        _, mark, parameters = content_type.partition(";")
        headers["content-type"] = "text/html" + (mark + parameters or "; charset=utf-8")
    else:
        headers["content-type"] = f"text/html; charset={read_response(page.url, page.body, content_type).encoding}"
    return response_of(replace(page, status=200, verdict="ok", headers=headers))
