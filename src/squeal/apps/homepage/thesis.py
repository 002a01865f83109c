"""The points of ParaSite's home page finder (Spertus, 1998)."""

from __future__ import annotations

from collections.abc import Collection
from urllib.parse import unquote

from squeal.apps.homepage import Reason
from squeal.apps.homepage.evidence import Candidate


def has(text: str, name: str) -> bool:
    return name.casefold() in text.casefold()


def reasons(name: str, candidate: Candidate, without: Collection[str]) -> list[Reason]:
    page = candidate.page
    exact = {link.source_url for link in candidate.links if link.anchor.casefold() == name.casefold()}
    counted = [
        (2, len(exact), "anchor", "pages whose anchor is the name"),
        (1, len(candidate.links), "anchor", "anchors that contain the name"),
        (1, sum(has(value, name) for value in page.attributes), "metadata", "attributes that contain the name"),
        (5, sum(has(text, name) for text in page.headings), "heading", "headings that contain the name"),
    ]
    found = [Reason(points * count, kind, f"{what}: {count}") for points, count, kind, what in counted if count]
    if has(page.title, name):
        found.append(Reason(5, "title", "the title contains the name"))
    if "url" not in without:
        found += _address_reasons(candidate.url)
    if page.why_unread:
        found.append(Reason(0, "unread", f"not checked: {page.why_unread}"))
    return found


def _address_reasons(url: str) -> list[Reason]:
    *_, above, last, file = ["", "", *unquote(url.partition("?")[0]).lower().split("/")[3:]]
    rules = [
        (20, last and file in (f"{last}.html", f"{last}.htm"), "the file is named for its directory"),
        (10, not file or file.startswith(("index.htm", "home.htm")), "the file name is empty, index or home"),
        (10, last.startswith("~"), "the directory starts with ~"),
        (10, above == "people" or above.startswith("home"), f"the directory above is {above}"),
    ]
    return [Reason(points, "url", text) for points, holds, text in rules if holds]
