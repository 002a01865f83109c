"""An article's title, without the name of its site."""

from __future__ import annotations

import re
from itertools import islice
from typing import NamedTuple

from turbohtml import Element

from squeal.document.article.stated import Stated, squeeze
from squeal.document.decoding import Tree
from squeal.document.visible import HEADINGS, label, shorten

_SEPARATOR = re.compile(r"\s+(?:[-–—·•»«/>~]|::)\s+|\s*[|｜]\s*")
# The Dice coefficient of words that a heading needs with a stated title, chosen with benchmarks/bylines.py.
_H1_AGREEMENT, _LOWER_AGREEMENT = 0.3, 0.8
# These two only bound the work on odd pages.
_MAX_TITLES = 8
_MAX_HEADINGS = 12  # of each level, that are compared with the titles
_MAX_SITE_WORDS = 3  # in a last part that is taken for the site's name; chosen by judgement


class Headline(NamedTuple):
    text: str | None
    element: Element | None  # where the page shows it


def find_headline(tree: Tree, stated: Stated, page_title: str | None) -> Headline:
    """Return the heading that agrees best with the titles that the page states, or else the best of those."""
    titles = [
        *stated.meta("citation_title"),
        *stated.values(stated.writings, "headline"),
        *stated.meta("og:title", "twitter:title"),
        *filter(None, [page_title]),
    ]
    sites = stated.site_names
    titles = [_without_site(shorten(title), sites) for title in titles[:_MAX_TITLES]]
    titles = [title for title in dict.fromkeys(titles) if squeeze(title) not in sites] or titles
    known = [*map(_words, titles)]

    def agreement(headline: Headline) -> float:
        words = _words(headline.text or "")
        return max((2 * len(words & title) / (len(words) + len(title)) for title in known), default=0)

    def headings(*tags: str) -> list[Headline]:
        first = islice(tree.iter_elements(tags), _MAX_HEADINGS * len(tags))
        found = (heading for heading in first if heading.closest("template") is None)
        labelled = ((label(heading, HEADINGS), heading) for heading in found)
        return [Headline(text, heading) for text, heading in labelled if _words(text) and squeeze(text) not in sites]

    first_level = headings("h1")
    best = max(first_level, key=agreement, default=None)
    if best and agreement(best) >= _H1_AGREEMENT:
        return best
    lower = max(headings("h2", "h3", "h4"), key=agreement, default=None)
    if lower and agreement(lower) >= _LOWER_AGREEMENT:
        return lower
    if not titles:
        return best or Headline(None, None)
    shown = best.element if best else tree.xpath_one("//body//text()[normalize-space() = $title]/..", title=titles[0])
    return Headline(titles[0] or None, shown if isinstance(shown, Element) else None)


def _without_site(title: str, sites: set[str]) -> str:
    """Cut a title at the site's name. If it is not known, it is taken to be a short last part."""
    cuts = list(_SEPARATOR.finditer(title))
    if not cuts:
        return title
    if squeeze(title[: cuts[0].start()]) in sites:
        return title[cuts[0].end() :] or title
    for cut in cuts:
        if squeeze(title[cut.end() :]) in sites:
            return title[: cut.start()] or title
    head, tail = title[: cuts[-1].start()], title[cuts[-1].end() :]
    return head if head and ("|" in cuts[-1][0] or len(tail.split()) <= _MAX_SITE_WORDS) else title


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
