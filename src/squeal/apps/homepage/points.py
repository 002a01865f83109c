"""Score the candidates for a name, and choose those that are good enough to offer. Nothing here reads or fetches."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from squeal import urls
from squeal.apps.homepage import Reason, hints
from squeal.apps.homepage.evidence import Candidate, Reading
from squeal.mining import home_addresses as addresses
from squeal.mining.names import INITIAL, NAMESAKE, SAME, Extent, Mention, Name

ENOUGH = 20  # points, as from one link that is the name to the top of a personal directory

_SHARE: dict[Extent, float] = {"is": 1, "begins with": 0.8, "contains": 0.25}
_TITLE, _HEADING, _DECLARED, _OPENING, _LATER_HEADING = 30, 20, 20, 10, 5
_LINKS, _VOUCHED = 10, 20  # `_LINKS` for the first page, and again for each doubling
_OWN_DOMAIN, _TOP, _NAMED_ADDRESS = 20, 10, 5
_MOST_FOR_UNREAD = 20
_QUOTED = 60  # characters


class Scored(NamedTuple):
    candidate: Candidate
    reasons: list[Reason]

    @property
    def score(self) -> int:
        return sum(reason.points for reason in self.reasons)


def best_first(scored: Iterable[Scored]) -> list[Scored]:
    def order(one: Scored) -> tuple[int, int, int, str]:
        earned = sum(max(0, reason.points) for reason in one.reasons)
        return -one.score, -earned, len(one.candidate.url), one.candidate.url

    return sorted(scored, key=order)


def strength(mention: Mention | None) -> float:
    return mention.likeness.weight * _SHARE[mention.extent] if mention else 0


def is_about(name: Name, page: Reading) -> bool:
    """Whether the page gives the name as its subject."""
    return any(strength(name.mention(label)) > INITIAL.weight for label in page.labels)


def reasons(name: Name, candidate: Candidate, without: Collection[str]) -> list[Reason]:
    found = [*_of_page(name, candidate.reading or Reading()), *_of_links(name, candidate)]
    if "url" not in without:
        found += max((list(_of_address(name, url)) for url in (candidate.url, *candidate.mirrors)), key=_total)
    return sorted((reason for reason in found if reason.points), key=lambda reason: -reason.points)


def choose(name: Name, hint: str | None, candidates: Sequence[Candidate], without: Collection[str]) -> list[Scored]:
    scored = [Scored(candidate, reasons(name, candidate, without)) for candidate in candidates]
    good = [one for one in scored if one.score >= ENOUGH and _is_named(name, one.candidate, without)]
    good = best_first(_marked_down(one) for one in good if not addresses.is_article(one.candidate.url))
    tops = [one for one in good if one.candidate.reading]
    good = [one for one in good if not any(_stands_for(name, top, one) for top in tops)]
    good = [one for n, one in enumerate(good) if not any(_is_part_of(one, better) for better in good[:n])]
    if not hint or not good:
        return good
    # Worth as much as the best score, so that a namesake who fits the hint passes a better known one who does not.
    fits = hints.reasons(hint, [one.candidate for one in good], good[0].score, without)
    return best_first(Scored(one.candidate, one.reasons + fit) for one, fit in zip(good, fits, strict=True))


def _total(found: Iterable[Reason]) -> int:
    return sum(reason.points for reason in found)


def _of_page(name: Name, page: Reading) -> Iterator[Reason]:
    def best(kind: str, places: Iterable[tuple[int, str, str]]) -> Iterator[Reason]:
        found = [
            Reason(round(points * strength(mention)), kind, f"{place} {_described(mention, text)}")
            for points, place, text in places
            if (mention := name.mention(text))
        ]
        yield from sorted(found, key=lambda reason: -reason.points)[:1]

    yield from best("title", [(_TITLE, "the title", page.title)])
    first = [(_HEADING, "the first heading", text) for text in page.headings[:1]]
    yield from best("heading", first + [(_LATER_HEADING, "a heading", text) for text in page.headings[1:]])
    yield from best("metadata", [(_DECLARED, f"its metadata ({key})", value) for key, value in page.declared])
    yield from best("text", [(_OPENING, "an opening line", line) for line in _opening(page)])


def _opening(page: Reading) -> list[str]:
    """A heading has had its points."""
    return [line for line in page.opening if line not in page.headings[:1]]


def _described(mention: Mention, text: str) -> str:
    shown = text if len(text) <= _QUOTED else text[: _QUOTED - 1] + "…"
    return f'{mention.extent} the name{" " * bool(mention.likeness.how)}{mention.likeness.how}: "{shown}"'


def _of_links(name: Name, candidate: Candidate) -> Iterator[Reason]:
    own = {addresses.front(url) for url in (candidate.url, *candidate.mirrors)}
    links = sorted(candidate.links, key=lambda link: -strength(name.mention(link.anchor)))
    links = [link for link in links if addresses.front(link.source_url) not in own]
    votes = {addresses.front(link.source_url): strength(name.mention(link.anchor)) for link in reversed(links)}
    if votes:
        points = round(_LINKS * math.log2(1 + sum(votes.values())))
        others = f" and {len(votes) - 1:,} more" if len(votes) > 1 else ""
        yield Reason(points, "anchor", f'linked as "{links[0].anchor[:_QUOTED]}" from {links[0].source_url}{others}')
    if vouchers := [url for url, _ in candidate.vouchers if addresses.front(url) not in own]:
        yield Reason(_VOUCHED, "anchor", f"given as their own site by {vouchers[0]}")


def _of_address(name: Name, url: str) -> Iterator[Reason]:
    path = addresses.steps(url)
    if _is_own_domain(name, url):
        yield Reason(_OWN_DOMAIN, "url", "the domain is the name")
    elif _resembles(name, url):
        yield Reason(_NAMED_ADDRESS, "url", "the address resembles the name")
    if _is_top(url):
        yield Reason(_TOP, "url", "it is the top of a personal directory" if path else "it is a site's front page")


def _is_top(url: str) -> bool:
    return "?" not in addresses.front(url) and (addresses.is_front_page(url) or addresses.is_personal(url))


def _resembles(name: Name, url: str) -> bool:
    return name.resembles_label((addresses.steps(url) or addresses.host_labels(url)[:1])[-1])


def _is_own_domain(name: Name, url: str) -> bool:
    return addresses.is_front_page(url) and name.is_label(addresses.host_labels(url)[0])


def _is_named(name: Name, candidate: Candidate, without: Collection[str]) -> bool:
    """Points for passing mentions add up, but do not make a page someone's own. Nor is a namesake's."""
    page = candidate.reading or Reading()
    resembles = "url" not in without and _resembles(name, candidate.url)
    # Below the first line, a name is as likely an adviser's or an employer's.
    opening = page.opening if resembles else page.opening[:1]
    own = [mention for text in (*page.labels, *opening) if (mention := name.mention(text))]
    mentions = own + [mention for link in candidate.links if (mention := name.mention(link.anchor))]
    if any(mention.likeness is NAMESAKE for mention in own) and not any(m.likeness is SAME for m in mentions):
        return False
    in_full = [mention for mention in mentions if mention.likeness.weight > INITIAL.weight]
    # Many people share an initial, so it is believed only of a page that could have shown another name.
    believed = [mention for mention in mentions if mention.likeness.weight] if candidate.reading else in_full
    if candidate.vouchers or any(mention.extent != "contains" for mention in believed):
        return True
    if not resembles or not _is_top(candidate.url):
        return False
    in_text = name.mention(page.whole_text[:2000])
    return bool(in_full or (in_text and in_text.likeness.weight > INITIAL.weight))


def _marked_down(one: Scored) -> Scored:
    candidate, found = one
    if addresses.is_profile(candidate.url):
        found = [*found, Reason(ENOUGH - 1 - one.score, "profile", "only a profile on a site that gives everyone one")]
    if candidate.why_unread:
        found = [
            *found,
            Reason(-min(_total(found) // 2, _MOST_FOR_UNREAD), "unread", f"not checked: {candidate.why_unread}"),
        ]
    return Scored(candidate, found)


def _stands_for(name: Name, top: Scored, one: Scored) -> bool:
    """The top of someone's site is their home page, even if a page below it has their name more often."""

    def for_links(scored: Scored) -> int:
        return _total(reason for reason in scored.reasons if reason.kind == "anchor")

    if addresses.steps(one.candidate.url) == addresses.steps(top.candidate.url) or not _is_part_of(one, top):
        return False
    return is_about(name, top.candidate.reading or Reading()) or for_links(top) > for_links(one)


def _is_part_of(one: Scored, other: Scored) -> bool:
    """Whether it is on the site or in the directory that the other heads, as a list of papers is."""
    url, home = one.candidate.url, other.candidate.url
    top = "/".join([addresses.front(urls.origin(home) + "/"), *addresses.steps(home)])
    is_another_user = addresses.is_personal(url) and addresses.steps(url) != addresses.steps(home)
    return _is_top(home) and not is_another_user and f"{urls.loose(url)}/".startswith(top + "/")
