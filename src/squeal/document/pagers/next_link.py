"""Choose the link to the next page. Each link gives clues about its URL, and the URL with the most weight wins."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from turbohtml import Element

from squeal import urls
from squeal.document.decoding import Tree, live_elements
from squeal.document.pagers import markup, numbers
from squeal.document.pagers.addresses import Address, read_address, step_between
from squeal.document.pagers.labels import meaning_of
from squeal.document.pagers.scripted import why_not_followed
from squeal.document.references import Resolver
from squeal.document.visible import label, lines

# Set by judgement, and checked with benchmarks/pagers.py. A clue of weight 3 is enough alone.
_ENOUGH = 3
_WEIGHTS = {
    "rel": 4,
    "label next": 3,
    "follows current": 2,
    "named next": 2,
    "label more": 1,
    "label arrow": 1,
    "label back": 1,
    "own number": 1,
    "in pager": 1,
    "url next": 2,
    "url later": 2,
    "url alike": 1,
}
_LINKS_AT_EACH_END = 5000  # a pager stands above or below its list, so the middle of a huge page is not read
_POST_LINKS = re.compile(r"\b(?:post|article|entry|story|product) (?:nav|next)|\bnext (?:post|article|story|product)\b")
_COMMENTS = re.compile(r"/comment-page-\d|[?&]cpage=")  # such a page repeats the post
_RIGHT_TO_LEFT = ("ar", "fa", "he", "iw", "ur", "ps", "yi")


def next_url(tree: Tree, url: str, resolver: Resolver, warn: Callable[[str], None]) -> str | None:
    """Return the next page's URL. If there is none, warn of a pager that only a script could follow."""
    weights = {target: sum(map(_WEIGHTS.__getitem__, found)) for target, found in clues(tree, url, resolver).items()}
    best = max(weights, key=weights.__getitem__, default=None)
    if best and weights[best] >= _ENOUGH:
        return best
    if cause := why_not_followed(tree):
        warn(cause)
    return None


def clues(tree: Tree, url: str, resolver: Resolver) -> dict[str, set[str]]:
    """Return the clues for each URL that may be the next page, in the order of the page."""
    targets = dict(_targets(tree, url, resolver))
    labels = {link: label(link, stop_at=("a",)) for link in targets}
    page = _Page(read_address(url), _forward_side(tree), _is_post(tree), numbers.places(labels))
    found: defaultdict[str, set[str]] = defaultdict(set)
    # A `<link>` is written apart from the pager that readers see, and may count other pages.
    ends_here = max(page.places.values(), default=0) < 0
    for link, target in targets.items():
        if link.tag == "link" and ends_here:
            continue
        if given := page.clues(link, labels[link], target):
            found[target] |= given
    passed = {targets[link] for link, place in page.places.items() if place < 0}
    return {target: given for target, given in found.items() if target not in passed}


def _targets(tree: Tree, url: str, resolver: Resolver) -> Iterator[tuple[Element, str]]:
    """Yield the links to other pages of the same site, with their URLs."""
    site, own = urls.site(url), urls.page_key(url)
    is_comments = _COMMENTS.search(url)
    links = list(live_elements(tree, ("a", "area", "link")))
    del links[_LINKS_AT_EACH_END:-_LINKS_AT_EACH_END]
    for link in links:
        href = (link.attr("href") or "").strip()
        if href[:1] not in ("", "#") and resolver.characters_left > 0 and (link.tag != "link" or _has_rel_next(link)):
            target, _ = resolver.resolve(href)
            if (
                urls.is_http(target)
                and urls.site(target) == site
                and urls.page_key(target) != own
                and (is_comments or not _COMMENTS.search(target))
            ):
                yield link, target


@dataclass(frozen=True)
class _Page:
    """What is known of a page as a whole, against which each of its links is read."""

    address: Address
    forward: str
    is_post: bool
    places: dict[Element, int]

    def clues(self, link: Element, text: str, target: str) -> set[str]:
        """Return the clues that one link gives, or none if something rules it out."""
        parts = markup.parts(link)
        hints = [element.attr(name) or "" for element in (link, *parts) for name in ("aria-label", "title", "alt")]
        is_wordless = not any(map(str.isalnum, text))
        if is_wordless:  # an icon may have words for screen readers
            hints.append(" ".join(lines(link, stop_at=("a",), with_hidden=True)))
        meanings = [found for words in (text, *hints) if (found := meaning_of(words, self.forward))]
        meaning = min(
            meanings, key=lambda found: found in ("arrow", "more"), default=None
        )  # the first that is definite
        names = markup.names([*markup.with_wrappers(link), *parts])
        number = numbers.number_in(text)
        if is_wordless:
            names += " " + _icon_names(parts)
            meaning = meaning or ("arrow" if not text and re.search(rf"(?<!pull )\b{self.forward}\b", names) else None)
        is_rel = _has_rel_next(link)
        signs = {
            "rel": is_rel,
            f"label {meaning}": meaning in ("next", "more", "arrow", "back"),
            "follows current": self.places.get(link) == 1,
            "named next": bool(re.search(r"\bnext|next\b", names)) and bool(meaning or is_wordless) and not is_rel,
        }
        address = read_address(target)
        step = step_between(self.address, address)
        if step != "next" and not any(signs.values()):
            return set()
        around = markup.names(markup.ancestors(link), ("class", "id", "aria-label"))
        if step == "earlier" or (number is None and markup.is_disabled(link)):
            return set()
        if step != "next":  # a blog may well call its second page "previous", and its first "next"
            is_last = is_wordless and re.search(r"\blast\b", names)
            if (
                meaning in ("back", "last", "other")
                or is_last
                or (number and not (signs["rel"] or signs["follows current"]))
            ):
                return set()
            if step != "later" and markup.WIDGET.search(f"{names} {around}"):
                return set()
            if step is None and (self.is_post or _POST_LINKS.search(f"{names} {around}")):
                return set()
        signs["own number"] = number is not None and (number == address.number or str(number) in address.tokens)
        signs["in pager"] = bool(markup.PAGER.search(f"{names} {around}"))
        signs[f"url {step}"] = step is not None
        return {clue for clue, holds in signs.items() if holds}


def _has_rel_next(link: Element) -> bool:
    return "next" in (link.attr("rel") or "").lower().split()


def _icon_names(parts: list[Element]) -> str:
    files = (part.attr(name) or "" for part in parts for name in ("src", "href", "xlink:href"))
    return " ".join(word for file in files for word in re.findall("[a-z]+", file[-40:].rpartition("/")[2].lower()))


def _forward_side(tree: Tree) -> str:
    tops = list(tree.iter_elements(("html", "body")))
    direction = "".join((top.attr("dir") or "").lower() for top in tops)
    language = (tops[0].attr("lang") or "").lower().partition("-")[0]
    return "left" if "rtl" in direction or (not direction and language in _RIGHT_TO_LEFT) else "right"


def _is_post(tree: Tree) -> bool:
    """Return whether the page is one post of a blog, whose "next" is another post."""
    return bool(tree.select('body.single, body.single-post, meta[property="og:type"][content="article"]'))
