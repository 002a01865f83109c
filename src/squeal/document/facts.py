"""What reading a body yields. Cheap to import and to pickle."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

# (dest_url, anchor, fragment, rel, line, heading, region, hstruct, lstruct)
# A plain tuple, because these cross between processes by the million.
LinkRow: TypeAlias = tuple[str, str, str | None, str | None, int, str | None, str, str, str]


class Facts(NamedTuple):
    encoding: str | None  # the WHATWG name; None for binary content
    is_html: bool
    title: str | None
    canonical_url: str | None
    noindex: bool
    nofollow: bool
    needs_javascript: bool
    lang: str | None
    refresh_url: str | None  # a meta refresh that works as a redirect
    bot_wall: bool
    links: list[LinkRow]  # a link's position is its index
    resources: list[tuple[str, str]]  # (url, kind), distinct, in document order
