"""Score the candidates for a name, and choose those that are good enough to offer. Nothing here reads or fetches."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator, Sequence

from squeal import urls
from squeal.apps.homepage import Reason
from squeal.apps.homepage.evidence import Candidate, PageEvidence
from squeal.mining import home_addresses as addresses
from squeal.mining.home_addresses import home_key, segments
from squeal.mining.names import INITIAL, NAMESAKE, SAME, Mention, Name, tokens
from squeal.mining.terms import terms

# The points are chosen by judgement, with all the cases of benchmarks/homepage.py in view.
_MIN_SCORE = 20  # as from one link that is the name to the top of a personal directory
_TITLE, _HEADING, _DECLARED, _OPENING, _LATER_HEADING = 30, 20, 20, 10, 5
_LINKS, _ENDORSED = 10, 20  # `_LINKS` for the first page, and again for each doubling
_OWN_DOMAIN, _TOP, _NAMED_ADDRESS = 20, 10, 5
_MAX_UNREAD_PENALTY = 20

_QUOTED = 60  # characters
_ABSENT, _AROUND, _ON_PAGE, _IN_ADDRESS = range(4)  # where a word of the hint occurs, the most telling place last


def best_first(candidates: Iterable[Candidate]) -> list[Candidate]:
    def order(one: Candidate) -> tuple[int, int, int, str]:
        earned = sum(max(0, reason.points) for reason in one.reasons)
        return -one.score, -earned, len(one.url), one.url

    return sorted(candidates, key=order)


def is_about(name: Name, page: PageEvidence) -> bool:
    """Tell whether the page gives the name as its subject."""
    return any(name.strength(label) > INITIAL.weight for label in page.labels)


def scored(name: Name, candidates: Iterable[Candidate], without: Collection[str]) -> Iterator[Candidate]:
    """Give each candidate its reasons, in place of any that it had."""
    for one in candidates:
        found = [*_page_reasons(name, one.page), *_link_reasons(name, one)]
        if "url" not in without:
            found += max((list(_address_reasons(name, url)) for url in (one.url, *one.mirrors)), key=_total)
        one.reasons = sorted((reason for reason in found if reason.points), key=lambda reason: -reason.points)
        yield one


def choose(name: Name, hint: str | None, candidates: Sequence[Candidate], without: Collection[str]) -> list[Candidate]:
    good = [
        one
        for one in scored(name, candidates, without)
        if one.score >= _MIN_SCORE and _is_named(name, one, without) and not addresses.is_article(one.url)
    ]
    for one in good:
        _add_penalties(one)
    good = best_first(good)
    good = [one for one in good if not any(top.was_read and _stands_for(name, top, one) for top in good)]
    good = [one for n, one in enumerate(good) if not any(_is_part_of(one.url, better.url) for better in good[:n])]
    if hint and good:
        _add_hint_reasons(hint, good, without)
    return best_first(good)


def _total(reasons: Iterable[Reason]) -> int:
    return sum(reason.points for reason in reasons)


def _page_reasons(name: Name, page: PageEvidence) -> Iterator[Reason]:
    """Yield the best reason of each kind."""
    first, later = page.headings[:1], page.headings[1:]
    places = {
        "title": [(_TITLE, "the title", page.title)],
        "heading": [(_HEADING, "the first heading", text) for text in first]
        + [(_LATER_HEADING, "a heading", text) for text in later],
        "metadata": [(_DECLARED, f"its metadata ({key})", value) for key, value in page.declared],
        "text": [(_OPENING, "an opening line", line) for line in page.opening if line not in first],
    }
    for kind, texts in places.items():
        if found := [
            Reason(round(points * mention.strength), kind, f"{place} {_described(mention, text)}")
            for points, place, text in texts
            if (mention := name.mention(text))
        ]:
            yield max(found, key=lambda reason: reason.points)


def _described(mention: Mention, text: str) -> str:
    shown = text if len(text) <= _QUOTED else text[: _QUOTED - 1] + "…"
    return f"{mention.extent} the name {mention.variant.how}".rstrip() + f': "{shown}"'


def _link_reasons(name: Name, candidate: Candidate) -> Iterator[Reason]:
    own = {home_key(url) for url in (candidate.url, *candidate.mirrors)}
    links = [link for link in candidate.links if home_key(link.source_url) not in own]
    links.sort(key=lambda link: -name.strength(link.anchor))
    if votes := {home_key(link.source_url): name.strength(link.anchor) for link in reversed(links)}:
        points = round(_LINKS * math.log2(1 + sum(votes.values())))
        others = f" and {len(votes) - 1:,} more" if len(votes) > 1 else ""
        yield Reason(points, "anchor", f'linked as "{links[0].anchor[:_QUOTED]}" from {links[0].source_url}{others}')
    if endorsers := [url for url, _ in candidate.endorsements if home_key(url) not in own]:
        yield Reason(_ENDORSED, "anchor", f"given as their own site by {endorsers[0]}")


def _address_reasons(name: Name, url: str) -> Iterator[Reason]:
    if addresses.is_front_page(url) and name.is_label(addresses.host_labels(url)[0]):
        yield Reason(_OWN_DOMAIN, "url", "the domain is the name")
    elif _resembles(name, url):
        yield Reason(_NAMED_ADDRESS, "url", "the address resembles the name")
    if _is_top(url):
        yield Reason(
            _TOP, "url", "it is the top of a personal directory" if segments(url) else "it is a site's front page"
        )


def _is_top(url: str) -> bool:
    return "?" not in home_key(url) and (addresses.is_front_page(url) or addresses.is_personal(url))


def _resembles(name: Name, url: str) -> bool:
    return name.resembles_label((segments(url) or addresses.host_labels(url)[:1])[-1])


def _is_named(name: Name, candidate: Candidate, without: Collection[str]) -> bool:
    """Tell whether the page is more than a namesake's, or one with passing mentions whose points add up."""
    page = candidate.page
    resembles = "url" not in without and _resembles(name, candidate.url)
    # Below the first line, a name is as likely an adviser's or an employer's.
    opening = page.opening if resembles else page.opening[:1]
    own = [mention for text in (*page.labels, *opening) if (mention := name.mention(text))]
    mentions = own + [mention for link in candidate.links if (mention := name.mention(link.anchor))]
    if any(mention.variant is NAMESAKE for mention in own) and not any(one.variant is SAME for one in mentions):
        return False
    in_full = [mention for mention in mentions if mention.is_in_full]
    # Many people share an initial, so it is believed only of a page that could have shown another name.
    believed = [mention for mention in mentions if mention.variant.weight] if candidate.was_read else in_full
    if candidate.endorsements or any(mention.extent != "contains" for mention in believed):
        return True
    if not resembles or not _is_top(candidate.url):
        return False
    in_text = name.mention(page.whole_text[:2000])
    return bool(in_full or (in_text and in_text.is_in_full))


def _add_penalties(one: Candidate) -> None:
    if addresses.is_profile(one.url):
        why = "only a profile on a site that gives everyone one"
        one.reasons.append(Reason(_MIN_SCORE - 1 - one.score, "profile", why))
    if not one.was_read:
        why = f"not checked: {one.page.why_unread}"
        one.reasons.append(Reason(-min(one.score // 2, _MAX_UNREAD_PENALTY), "unread", why))


def _stands_for(name: Name, top: Candidate, one: Candidate) -> bool:
    """Tell whether `top` heads the person's site. It is then the home page, even if `one` has the name more often."""

    def link_points(candidate: Candidate) -> int:
        return _total(reason for reason in candidate.reasons if reason.kind == "anchor")

    if segments(one.url) == segments(top.url) or not _is_part_of(one.url, top.url):
        return False
    return is_about(name, top.page) or link_points(top) > link_points(one)


def _is_part_of(url: str, home: str) -> bool:
    """Tell whether `url` is on the site or in the directory that `home` heads, as a list of papers is."""
    top = "/".join([home_key(urls.origin(home) + "/"), *segments(home)])
    is_another_user = addresses.is_personal(url) and segments(url) != segments(home)
    return _is_top(home) and not is_another_user and f"{urls.page_key(url)}/".startswith(top + "/")


def _add_hint_reasons(hint: str, ranked: Sequence[Candidate], without: Collection[str]) -> None:
    """Give each word's share of the points to the candidates that have it in the most telling place.

    So a subject in a menu that all of them share chooses nobody over the one who writes about it.
    """
    worth = ranked[0].score  # so that a namesake who fits the hint passes a better known one who does not
    wanted = {word: stems for word in hint.split() if (stems := terms(word, "en"))}
    places = [_hint_places(wanted, candidate, without) for candidate in ranked]
    best = {word: max(_AROUND, *(place[word] for place in places)) for word in wanted}
    for candidate, place in zip(ranked, places, strict=True):
        if fitting := [word for word in wanted if place[word] == best[word]]:
            points = round(worth * len(fitting) / len(wanted))
            candidate.reasons.append(Reason(points, "hint", f"it fits the hint: {' '.join(fitting)}"))
        elif wanted and not any(place.values()):
            candidate.reasons.append(Reason(0, "hint", "it does not fit the hint"))


def _hint_places(wanted: dict[str, list[str]], candidate: Candidate, without: Collection[str]) -> dict[str, int]:
    page = candidate.page
    own_urls = [] if "url" in without else [candidate.url, *candidate.mirrors]
    referrers = [] if "title" in without else [link.source_title for link in candidate.links]
    texts = {
        _IN_ADDRESS: own_urls,
        _ON_PAGE: [*page.labels, page.text, *(endorsement.text for endorsement in candidate.endorsements)],
        _AROUND: [*page.headings, page.whole_text, *referrers, *(link.anchor for link in candidate.links)],
    }
    present = {place: set(terms(" ".join(parts), "en")) for place, parts in texts.items()}

    def place_of(word: str) -> int:
        joined = "".join(tokens(word))
        if len(joined) > 3 and any(joined in (urls.host(url) or "") for url in own_urls):  # as texas is in utexas.edu
            return _IN_ADDRESS
        return max((place for place, found in present.items() if found.issuperset(wanted[word])), default=_ABSENT)

    return {word: place_of(word) for word in wanted}
