"""Tell a page from a site's way of saying "not found" with status 200 (Bar-Yossef et al., 2004).

The page is compared with a probe: a sibling whose name is made up, and which therefore cannot exist.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import unquote

from squeal import urls

# These are chosen by judgement, not tuned.
_SAME_TEXT = 0.9  # Jaccard similarity of three-word shingles
_LONGEST_ERROR = 250  # words, menus included; a longer page with such a title is about the error
_MANY_REDIRECTS = 4  # to one page, from addresses that have nothing to do with it

_PROBE_LETTERS = 25

SAME_AS_PROBE = "it shows the same page as a made-up URL beside it"

_HOME = re.compile(
    r"https?://[^/]+/(?:[a-z]{2}(?:[-_][a-z]{2})?/?)?(?:(?:index|default|home)(?:\.\w+)?)?", re.IGNORECASE
)
_LOGIN = re.compile(r"//(?:login|signin|sso)\.|/(?:log[-_]?in|sign[-_]?in|wp-login)(?:\.\w+|/)?(?:\?|$)", re.IGNORECASE)
# These are also topics of documentation, which takes no parameters.
_LOGIN_WITH_QUERY = re.compile(r"[/.](?:auth|authorize|sso|login|signin)[/.?].*=", re.IGNORECASE)
_IMAGE = re.compile(r"\.(?:png|jpe?g|gif|webp|avif|svg|ico)(?:\?|$)", re.IGNORECASE)
_PARKED = re.compile(
    r"(?:\w\.\w+|domain(?: name)?) (?:is|may be) for sale|buy this domain|parked domain", re.IGNORECASE
)
# The whole of one part of the title, so that an article about the error is not taken for it.
_NOT_FOUND = re.compile(
    r"(?:oops[!,.]* )?(?:(?:error )?404\W*)?(?:(?:page|file|document|article) )?(?:was )?not found[.!]?|(?:error )?404",
    re.IGNORECASE,
)
_CLOSED = re.compile(
    r"\b(?:we(?:['’]ve| have| are|['’]re)"
    r"|(?:site|website|service|shop|store|blog|forum|project) (?:has(?: been)?|is|was))"
    r" (?:now |permanently )*(?:closed|shut down|discontinued|retired|no longer (?:available|online|in operation))",
    re.IGNORECASE,
)
_ABOUT_ERRORS = re.compile("404|not.?found", re.IGNORECASE)


class Response(NamedTuple):
    url: str
    final_url: str
    redirects: int
    title: str
    text: str


def probe_for(url: str) -> str:
    """Return a made-up sibling of `url`. It is the same for a whole directory, so that one request serves them all."""
    folder = urls.directory(url.partition("?")[0].rstrip("/") if url.count("/") > 3 else url)
    folder = folder if folder.count("/") >= 3 else urls.origin(url) + "/"
    digest = hashlib.sha256(folder.encode()).digest()
    return folder + "".join(chr(ord("a") + byte % 26) for byte in digest[:_PROBE_LETTERS])


def is_probe(url: str) -> bool:
    return url[-_PROBE_LETTERS - 1 :][:1] == "/" and url == probe_for(url)


def is_home_page(url: str) -> bool:
    return bool(_HOME.fullmatch(url))


def is_login_page(url: str) -> bool:
    return bool(_LOGIN.search(url) or _LOGIN_WITH_QUERY.search(url))


def may_be_move(old: str, new: str) -> bool:
    """Tell whether a redirect can lead to the same page. Removed pages are often sent home, or to a folder above."""
    if is_home_page(new):
        return is_home_page(old)
    folder, name = old.partition("?")[0].rsplit("/", 1)
    is_above = old.partition("://")[2].startswith(new.partition("://")[2]) and new.endswith("/")
    is_own_folder = new.endswith(folder.partition("://")[2] + "/") and (not name or name.startswith("index."))
    return (is_own_folder or not is_above) and bool(_IMAGE.search(new) or not _IMAGE.search(old))


def keeps_name(old: str, new: str) -> bool:
    """Tell whether a redirect keeps the last part of the path, as one to HTTPS, `www` or another host does."""
    before, after = (urls.page_key(url).partition("?")[0].rpartition("/")[2] for url in (old, new))
    return before == after


def may_be_error_title(title: str) -> bool:
    parts = re.split(r"\s+[-|:·–—]\s+", title)
    return len(parts) <= 2 and any(map(_NOT_FOUND.fullmatch, parts))


def why_soft_404(page: Response, probe: Response | None) -> str | None:
    """Return why the page is a soft 404, if it is. `probe` is None if the site did not answer it with a page."""
    if len(page.title) < 80 and _PARKED.search(page.title):
        return f'the domain is parked: its title is "{page.title}"'
    if "#" in page.url:  # a route has no status, and its title is often the site's
        said = next(filter(_NOT_FOUND.fullmatch, page.text.splitlines()), None) if _is_short(page) else None
        return f'it shows "{said}"' if said and not _ABOUT_ERRORS.search(page.url) else None
    page, probe = _without_respelling(page), probe and _without_respelling(probe)
    landed = page.final_url.partition("?")[0]
    if is_home_page(page.url) or (page.redirects and is_home_page(page.url.partition("?")[0]) and not probe):
        return None
    # On a site that can say 404, a redirect to /en/ is more likely a short cut, and only one to / a dumping ground.
    if page.redirects and _is_same_site(page) and is_home_page(landed) and (probe or landed.count("/") == 3):
        return "it redirects to the home page"
    if may_be_error_title(page.title) and _is_short(page) and not _ABOUT_ERRORS.search(page.url):
        return f'its title is "{page.title}"'
    if probe is None or probe.redirects != page.redirects:
        return None
    if page.redirects and page.final_url == probe.final_url:
        return f"it redirects to {page.final_url}, as a made-up URL beside it does"
    ours, theirs = _shingles(page), _shingles(probe)
    has_same_text = ours and len(ours & theirs) >= _SAME_TEXT * len(ours | theirs)
    if has_same_text and _words(page, page.title) == _words(probe, probe.title):
        return SAME_AS_PROBE
    return None


def why_catch_all(page: Response, redirected: Iterable[str]) -> str | None:
    """Return why a redirect's end stands in for pages that are gone, if it does. `redirected` also lead there.

    Pages that were merged lead to one page too, but that one is long, or speaks of what their addresses name.
    """
    if not 0 < len(page.text.split()) <= _LONGEST_ERROR:
        return None
    known = set(_name_words(f"{unquote(page.final_url)} {page.title} {page.text}"))
    names = {url: frozenset(_name_words(_last_part(url))) for url in (page.url, *redirected)}
    said = _CLOSED.search(f"{page.title}\n{page.text}")
    if said and not names[page.url] & set(_name_words(page.final_url)):
        return f'it redirects to {page.final_url}, which says "{said[0]}"'
    unrelated = {name for name in names.values() if name and not name & known}
    if names[page.url] in unrelated and len(unrelated) >= _MANY_REDIRECTS:
        return f"it redirects to {page.final_url}, as many unrelated URLs do"
    return None


def _is_short(page: Response) -> bool:
    return len(page.text.split()) <= _LONGEST_ERROR


def _last_part(url: str) -> str:
    return re.sub(r"\.\w+$", "", unquote(urls.page_key(url).partition("?")[0].partition("/")[2].rpartition("/")[2]))


def _name_words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def _without_respelling(page: Response) -> Response:
    """Count no redirects if they end at another spelling of the URL: a site does that to every address."""
    return page._replace(redirects=0) if urls.page_key(page.url) == urls.page_key(page.final_url) else page


def _is_same_site(page: Response) -> bool:
    return urls.host(page.final_url) in (urls.host(page.url), f"www.{urls.host(page.url)}")


def _words(page: Response, text: str) -> list[str]:
    """Return the words of `text` without the URL's last part, which error pages like to repeat."""
    name = unquote(page.url.partition("?")[0].rstrip("/").rpartition("/")[2]).lower()
    return re.findall(r"\w+", re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", " ", text.lower()))


def _shingles(page: Response) -> set[tuple[str, ...]]:
    words = _words(page, page.text)
    return {tuple(words[start : start + 3]) for start in range(max(bool(words), len(words) - 2))}
