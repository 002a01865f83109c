"""What a response's status line and headers mean."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from datetime import UTC
from email.utils import parsedate_to_datetime
from http.client import responses
from urllib.parse import quote_from_bytes

from squeal import urls
from squeal.net.replies import Reply, Verdict

_VERDICTS: dict[int, Verdict] = {
    **dict.fromkeys((404, 410), "gone"),
    **dict.fromkeys((401, 403, 429, 451, 999), "blocked"),  # 999 is how LinkedIn and others turn a robot away
}
# By these, AWS WAF, Cloudflare, Vercel and SiteGround mark what they serve in place of the page, with any status.
_CHALLENGE_HEADERS = {
    "x-amzn-waf-action": ("captcha", "challenge"),
    "cf-mitigated": ("challenge",),
    "x-vercel-mitigated": ("challenge", "deny"),
    "sg-captcha": ("challenge",),
}
MAX_ERROR_BODY = 64_000  # bytes
_MAX_HEADER_BYTES = 256 * 1024  # Chrome's limit
_PRINTABLE_ASCII = bytes(range(0x20, 0x7F))
_NEVER = 1e9  # seconds: keeps an absurd Retry-After finite


def read_head(url: str, status: int, raw_headers: Iterable[tuple[bytes, bytes]]) -> Reply:
    """Turn a status and its headers into a reply, which has no body yet."""
    headers: dict[str, str] = {}
    location, size = b"", 0
    for raw_name, raw_value in raw_headers:
        size += len(raw_name) + len(raw_value)
        name = raw_name.decode("latin-1").lower()
        if name == "set-cookie":
            continue
        if name == "location":
            location = location or raw_value.strip()
        try:
            value = raw_value.decode().strip()
        except UnicodeDecodeError:
            value = raw_value.decode("latin-1").strip()
        if name in ("location", "content-location", "refresh", "link"):
            value = re.sub(r"https?://[^\s>]+", lambda url: urls.without_password(url[0]), value)
        headers[name] = f"{headers[name]}, {value}" if name in headers else value

    if size > _MAX_HEADER_BYTES:
        return Reply(url, "error", error="the response's headers are too large")
    if any(headers.get(name, "").lower() in values for name, values in _CHALLENGE_HEADERS.items()):
        return Reply(url, "blocked", status, headers, error=bot_wall(status))
    if 200 <= status < 300 or status == 304:
        return Reply(url, "ok", status, headers)
    reason = f"HTTP {status} {responses.get(status, '')}".rstrip()
    if not 300 <= status < 400:
        return Reply(url, _VERDICTS.get(status, "error"), status, headers, error=reason)
    # Browsers escape the bytes of a Location as they are, whatever their encoding.
    if location and (target := urls.resolve(url, quote_from_bytes(location, _PRINTABLE_ASCII))):
        return Reply(url, "ok", status, headers, location=target[0])
    return Reply(url, "error", status, headers, error=f"{reason} without a usable Location")


def bot_wall(status: int | None) -> str:
    """Return the reason to give for a wall. With no status, it was robots.txt that met it."""
    if status is None:
        return "a check for robots in place of robots.txt; the site is left alone for now"
    return f"HTTP {status} with a check for robots in place of the page"


def reads_error_body(reply: Reply) -> bool:
    """Tell whether a reply is a failure whose body is worth a look. A bot wall can come with any status."""
    return reply.verdict != "ok" and (reply.status or 0) >= 300


def keeps_error_body(verdict: str, status: int | None, content_type: str) -> bool:
    """Tell whether a failure's body may say what is wrong. A site's "not found" page does not."""
    if verdict == "gone":
        return bool(re.search("json|xml", content_type.replace("xhtml+xml", "")))
    return 400 <= (status or 0) < 500


def covers_whole_body(headers: Mapping[str, str]) -> bool:
    """Tell whether the Content-Range of a 206 runs from the first byte to the last."""
    span = re.fullmatch(r"bytes 0-(\d{1,18})/(\d{1,18})", headers.get("content-range", ""))
    return span is not None and int(span[1]) + 1 == int(span[2])


def retry_after(headers: Mapping[str, str], now: float) -> float | None:
    """Return the seconds that Retry-After asks for. A date is read by the server's clock if it gives that."""
    value = headers.get("retry-after", "")
    if seconds := re.fullmatch(r"([0-9]+(?:\.[0-9]+)?)(?:,.*)?", value):
        return min(float(seconds[1]), _NEVER)
    if (until := _timestamp(value)) is None:
        return None
    return max(0.0, until - (_timestamp(headers.get("date", "")) or now))


def _timestamp(http_date: str) -> float | None:
    try:
        parsed = parsedate_to_datetime(http_date)
        return parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None
