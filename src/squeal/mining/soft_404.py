"""Tell a page from a site's way of saying "not found" with status 200 (Bar-Yossef and others, 2004).

The page is compared with a probe: a sibling whose name is made up, and which therefore cannot exist.
"""

from __future__ import annotations

import hashlib
import re
from typing import NamedTuple
from urllib.parse import unquote

from squeal import urls

_SAME_TEXT = 0.9  # Jaccard of word triples

_HOME = re.compile(
    r"https?://[^/]+/(?:[a-z]{2}(?:[-_][a-z]{2})?/?)?(?:(?:index|default|home)(?:\.\w+)?)?", re.IGNORECASE
)
_LOGIN = re.compile(r"[/.](?:log-?_?in|sign-?_?in|sso|auth|authorize|wp-login)(?:[/.?]|$)", re.IGNORECASE)
# The whole of one part of the title, so that an article about the error is not taken for it.
_NOT_FOUND = re.compile(
    r"(?:oops[!,.]* )?(?:(?:error )?404\W*)?(?:(?:page|file|document|article) )?(?:was )?not found[.!]?|(?:error )?404",
    re.IGNORECASE,
)


class Landing(NamedTuple):
    url: str
    final_url: str
    redirects: int
    title: str
    text: str


def probe_for(url: str) -> str:
    """The same for a whole directory, so that one request serves all of its pages."""
    folder = urls.directory(url.partition("?")[0].rstrip("/") if url.count("/") > 3 else url)
    folder = folder if folder.count("/") >= 3 else urls.origin(url) + "/"
    return folder + "".join(chr(ord("a") + byte % 26) for byte in hashlib.sha256(folder.encode()).digest()[:25])


def is_probe(url: str) -> bool:
    return url == probe_for(url)


def is_home_page(url: str) -> bool:
    return bool(_HOME.fullmatch(url))


def is_login_page(url: str) -> bool:
    return bool(_LOGIN.search(url.partition("?")[0]))


def why_soft_404(page: Landing, probe: Landing | None) -> str | None:
    """`probe` is None if the site did not answer it with a page."""
    if is_home_page(page.url):
        return None
    if page.redirects and is_home_page(page.final_url.partition("?")[0]) and _is_same_site(page):
        return "it redirects to the home page"
    parts = re.split(r"\s+[-|:·–—]\s+", page.title)
    if any(map(_NOT_FOUND.fullmatch, parts)) and not re.search("404|not.?found", page.url, re.IGNORECASE):
        return f'its title is "{page.title}"'
    if probe is None or probe.redirects != page.redirects:
        return None
    if page.redirects and page.final_url == probe.final_url:
        return f"it redirects to {page.final_url}, as a made-up URL beside it does"
    ours, theirs = _triples(page), _triples(probe)
    if (
        ours
        and len(ours & theirs) >= _SAME_TEXT * len(ours | theirs)
        and _words(page, page.title) == _words(probe, probe.title)
    ):
        return "it shows the same page as a made-up URL beside it"
    return None


def _is_same_site(page: Landing) -> bool:
    return urls.host(page.url) == urls.host(page.final_url) or urls.host(page.final_url) == f"www.{urls.host(page.url)}"


def _words(page: Landing, text: str) -> list[str]:
    """Without the URL's last part, which error pages like to repeat."""
    name = unquote(page.url.partition("?")[0].rstrip("/").rpartition("/")[2]).lower()
    return re.findall(r"\w+", re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", " ", text.lower()))


def _triples(page: Landing) -> set[tuple[str, ...]]:
    words = _words(page, page.text)
    return {tuple(words[start : start + 3]) for start in range(max(bool(words), len(words) - 2))}
