"""Which of several namesakes a hint means."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from squeal import urls
from squeal.apps.homepage import Reason
from squeal.apps.homepage.evidence import Candidate, Reading
from squeal.mining.names import tokens
from squeal.mining.terms import terms

_ABSENT, _AROUND, _ON_PAGE, _IN_ADDRESS = range(4)


def reasons(hint: str, candidates: Sequence[Candidate], worth: int, without: Collection[str]) -> list[list[Reason]]:
    """For each candidate. A word's share of `worth` goes to those that have it in the most telling place.

    So a subject in a menu that all of them share chooses nobody over the one who writes about it.
    """
    wanted = {word: stems for word in hint.split() if (stems := terms(word, "en"))}
    places = [_places(wanted, candidate, without) for candidate in candidates]
    best = {word: max(_AROUND, *(place[word] for place in places)) for word in wanted}
    found = []
    for place in places:
        if fitting := [word for word in wanted if place[word] == best[word]]:
            points = round(worth * len(fitting) / len(wanted))
            found.append([Reason(points, "hint", f"it fits the hint: {' '.join(fitting)}")])
        else:
            found.append([] if any(place.values()) or not wanted else [Reason(0, "hint", "it does not fit the hint")])
    return found


def _places(wanted: dict[str, list[str]], candidate: Candidate, without: Collection[str]) -> dict[str, int]:
    page = candidate.reading or Reading()
    addresses = [] if "url" in without else [candidate.url, *candidate.mirrors]
    referrers = [] if "title" in without else [link.source_title for link in candidate.links]
    texts = {
        _IN_ADDRESS: addresses,
        _ON_PAGE: [*page.labels, page.text, *(voucher.text for voucher in candidate.vouchers)],
        _AROUND: [*page.headings, page.whole_text, *referrers, *(link.anchor for link in candidate.links)],
    }
    present = {place: set(terms(" ".join(parts), "en")) for place, parts in texts.items()}

    def place_of(word: str) -> int:
        if any(_in_host(word, url) for url in addresses):
            return _IN_ADDRESS
        return max((place for place, found in present.items() if found.issuperset(wanted[word])), default=_ABSENT)

    return {word: place_of(word) for word in wanted}


def _in_host(word: str, url: str) -> bool:
    """As `texas` is in utexas.edu."""
    joined = "".join(tokens(word))
    return len(joined) > 3 and joined in (urls.host(url) or "")
