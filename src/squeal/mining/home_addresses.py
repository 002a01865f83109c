"""What the form of a URL says about whose page it is."""

from __future__ import annotations

import re
from contextlib import suppress
from urllib.parse import unquote

from squeal import urls
from squeal.mining.names import Name

_EXTENSION = re.compile(r"\.(?:s?html?|php|aspx?)$", re.IGNORECASE)
_OF_PEOPLE = re.compile(
    r"people|persons?|users?|u|home\w*|staff|faculty|members?|students?|grads?|profiles?|team|researchers?",
    re.IGNORECASE,
)
_HOSTED_SITE = re.compile(r"https?://sites\.google\.com/(?:view|site)/[^/]+(?:/|/home)?$")
_ARTICLE = re.compile(r"https?://[^/]+/wiki/(?!User(?::|%3A)).")
_OF_SUBJECTS = re.compile(r"tags?|tagged|topics?|category|categories|keywords?|thema|themen", re.IGNORECASE)
_PROFILE_PATH = re.compile(r"https?://[^/]+/(?:@|in/|wiki/)")
_LANGUAGE = re.compile(r"(?:en|de|fr|es|it|nl|pt|ru|ja|zh|ko)(?:[-_][a-z]{2})?", re.IGNORECASE)
# Sites that give everyone the same kind of page. One's own site on a shared host, such as github.io, is not among them.
_PROFILE_SITES = re.compile(
    r"(?:^|\.)(?:(?:linkedin|facebook|instagram|twitter|x|tiktok|youtube|reddit|github|gitlab|stackoverflow|"
    r"crunchbase|imdb|goodreads|ycombinator)\.com|(?:wikipedia|wikidata|orcid|dblp|semanticscholar|arxiv)\.org|"
    r"(?:researchgate|threads|openreview)\.net|bsky\.app|academia\.edu|linktr\.ee|scholar\.google\.[a-z.]+)$"
)


def home_key(url: str) -> str:
    """Return a key that a directory shares with the files that usually stand for it.

    >>> home_key("https://www.example.org/~ada/Welcome.html")
    'example.org/~ada'
    """
    return urls.page_key(url, home_files=True)


def segments(url: str) -> list[str]:
    """Return the path, without a last segment that only stands for its directory, as in `ada/ada.html`."""
    found = [segment for segment in home_key(url).partition("?")[0].split("/")[1:] if segment]
    if found:
        found[-1] = _EXTENSION.sub("", found[-1])
    return found[:-1] if len(found) > 1 and found[-1].lower() == found[-2].lower().lstrip("~") else found


def is_personal(url: str) -> bool:
    """Tell whether the URL is the top of a user's directory."""
    if _HOSTED_SITE.match(url):
        return True
    path = segments(url)
    return bool(path) and (path[-1].startswith("~") or (len(path) > 1 and bool(_OF_PEOPLE.fullmatch(path[-2]))))


def is_profile(url: str) -> bool:
    return bool(segments(url) and (_PROFILE_SITES.search(urls.host(url) or "") or _PROFILE_PATH.match(url)))


def is_article(url: str) -> bool:
    """Tell whether it is an encyclopedia's or a news site's page on a subject, which is about someone, not by them."""
    return bool(_ARTICLE.match(url)) or any(map(_OF_SUBJECTS.fullmatch, segments(url)[:-1]))


def host_labels(url: str) -> list[str]:
    """Return the labels that the host's owner chose, as they are read."""
    host = urls.host(url) or ""
    chosen = host.removesuffix((urls.site(url) or "").partition(".")[2]).rstrip(".")
    with suppress(UnicodeError):
        chosen = chosen.encode().decode("idna")
    return chosen.removeprefix("www.").split(".")


def homes_above(url: str, name: Name) -> list[str]:
    """Return the host or directory above a page, if one seems to be named for `name`."""
    if is_profile(url):
        return []
    if name.resembles_label(host_labels(url)[0]):
        return [urls.origin(url) + "/"]
    folders = urls.directory(url).split("/")[:-1]
    above = (("/".join(folders[: n + 1]) + "/", unquote(folders[n])) for n in range(3, len(folders)))
    return [top for top, label in above if is_personal(top) and name.resembles_label(label)][:1]


def is_front_page(url: str) -> bool:
    """Tell whether it heads a whole site, perhaps in one of its languages."""
    return not segments(url) or bool(_LANGUAGE.fullmatch("/".join(segments(url))))
