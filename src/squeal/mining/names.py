"""The ways in which the name of a person or an organisation is written, and whether a text is that name."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate, islice, product
from typing import TYPE_CHECKING, Literal, NamedTuple

from squeal.mining.terms import UNSPACED, unaccented, words

if TYPE_CHECKING:
    from nicknames import NickNamer

_SYLLABIC = re.compile(f"[{UNSPACED}\uac00-\ud7af]")
_POSSESSIVE = re.compile(r"(?<=\w)['’`]s\b", re.IGNORECASE)
_BETWEEN_PARTS = re.compile(r"\s[-/]+\s|--|[|:,·•–—»()\[\]｜：（）]|\s(?:at|@)\s")
# Letters that Unicode does not take apart into a plain one and an accent.
_PLAIN = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "ß": "ss", "æ": "ae", "œ": "oe", "þ": "th", "ё": "е", "ς": "σ"}
_TO_PLAIN = str.maketrans(_PLAIN)
_TO_DIGRAPHS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_STANDS_FOR = {"o": "ø", "l": "ł", "d": "đ", "i": "ı", "ss": "ß", "th": "þ", "е": "ё"}
_STANDS_FOR |= {"ae": "äæ", "oe": "öøœ", "ue": "ü", "aa": "å"}
_MAX_SPELLINGS = 64
_BESIDE_A_NAME = 4  # letters that a user name may add, as in adabyronlab


def _word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_HONORIFICS = _word_set("dr prof professor mr mrs ms mx sir dame rev the")
_SUFFIXES = _word_set("jr sr ii iii phd esq")
_LEGAL_FORMS = _word_set("inc incorporated ltd limited llc llp plc corp corporation gmbh ag bv")
_JOINING = _word_set("of for and the with by at in on to")
_OF_ORGANISATIONS = _LEGAL_FORMS | _word_set(
    "of for and university college institute school department laboratory lab labs center centre society association "
    "foundation museum library project group company press council agency organization organisation "
    "hospital ministry committee commission federation universitat universite universidad universita institut"
)
# What may stand beside a name in a text that means no more than the name.
_FILLER = re.compile(
    r"\b(?:home ?pages?|web ?(?:site|page)s?|home|pages?|site|www|personal|official|welcome|back|about|me|hi|hello|"
    r"i m|i am|to|of|for|s|startseite|willkommen|von|accueil|personnelle|pagina|inicio|de|di|"
    r"главная|домашняя|личная|страница|официальный|сайт|"
    + "|".join(sorted(_HONORIFICS | _SUFFIXES | _LEGAL_FORMS))
    + r")\b|ホ ー ム( ペ ー ジ)?|公 式|サ イ ト|の|的|个 人|個 人|[主首] [页頁]|官 网|홈 페 이 지|의"
)


class Variant(NamedTuple):
    """A way of writing a name, and the share of the points that it earns."""

    weight: float
    how: str


# The weights, here and in `_EXTENT_WEIGHTS`, are chosen by judgement, with benchmarks/homepage.py in view.
SAME = Variant(1.0, "")
REORDERED = Variant(0.9, "in another order")
OTHER_MIDDLE = Variant(0.8, "with more or less of the middle name")
NICKNAME = Variant(0.7, "by a nickname")
SPELLED_OUT = Variant(0.7, "with the initial spelled out")
INITIAL = Variant(0.4, "by an initial")
NAMESAKE = Variant(0.0, "with another given name")

Extent = Literal["is", "begins with", "contains"]
_EXTENT_WEIGHTS: dict[Extent, float] = {"is": 1, "begins with": 0.8, "contains": 0.25}


class Mention(NamedTuple):
    variant: Variant
    extent: Extent  # "begins with" is a whole part, as in "Ada Byron | Mathematician"

    @property
    def strength(self) -> float:
        return self.variant.weight * _EXTENT_WEIGHTS[self.extent]

    @property
    def is_in_full(self) -> bool:
        """A mention is in full if it gives more of the given name than an initial."""
        return self.variant.weight > INITIAL.weight


@lru_cache(maxsize=65536)
def tokens(text: str) -> tuple[str, ...]:
    """Split into words without case and accents. In a script that does not set names apart, each character is one.

    >>> tokens("Søren Müller's 山田")
    ('soren', 'muller', '山', '田')
    """
    text = _POSSESSIVE.sub("", text).replace("&", " and ")
    if text.isascii():
        return tuple(words(text))
    apart = _SYLLABIC.sub(r" \g<0> ", unicodedata.normalize("NFKC", text))
    return tuple(unaccented(word).translate(_TO_PLAIN) for word in words(apart))


class Name:
    """A name as it was typed. `parts` are its words without hyphens, family name last; without any, it is no name."""

    def __init__(self, typed: str) -> None:
        self.typed = " ".join(unicodedata.normalize("NFC", typed).replace("\0", " ").split())
        self._written = _words_in_order(self.typed)
        self.parts = ["".join(tokens(word)) for word in self._written]
        self.is_organisation = not _OF_ORGANISATIONS.isdisjoint(tokens(self.typed))
        with_digraphs = ["".join(tokens(word.lower().translate(_TO_DIGRAPHS))) for word in self._written]
        self._spellings = [self.parts] + [with_digraphs] * (with_digraphs != self.parts)
        self._mentions: dict[str, Mention | None] = {}

    def mention(self, text: str) -> Mention | None:
        """Return how the text mentions this name, if it does.

        >>> Name("Byron, Ada").mention("Dr. Ada Byron's Home Page").extent
        'is'
        """
        if text not in self._mentions:
            readings = dict.fromkeys((text, text if text.isascii() else text.lower().translate(_TO_DIGRAPHS)))
            found = [m for reading in readings for parts in self._spellings if (m := self._mention(parts, reading))]
            self._mentions[text] = max(found, key=lambda mention: mention.variant.weight, default=None)
        return self._mentions[text]

    def strength(self, text: str) -> float:
        """Return how strongly the text stands for this name, from 0 to 1."""
        return mention.strength if (mention := self.mention(text)) else 0

    def index_phrases(self) -> list[str]:
        """Return phrases for a full-text index that ignores accents. Every mention holds one of them."""
        last = " ".join(self._written if self.is_organisation else self._written[-1:])
        plain = " ".join(tokens(last))
        pieces = re.findall("|".join(sorted(_STANDS_FOR, key=len, reverse=True)) + "|.", plain)
        respelled = islice(product(*([piece, *_STANDS_FOR.get(piece, "")] for piece in pieces)), _MAX_SPELLINGS)
        wholes = ["".join(parts) for parts in self._spellings]
        lasts = [] if self.is_organisation else [parts[-1] for parts in self._spellings]
        without_signs = [last.replace("&", " "), plain.replace(" and ", " ")]
        elided = [f"{plain[0]} {plain[1:]}"] if re.fullmatch(r"[od]\w{3,}", plain) else []  # OBrien for O'Brien
        return list(dict.fromkeys([last, *without_signs, *elided, *map("".join, respelled), *lasts, *wholes]))

    def given_names(self) -> list[str]:
        """Return the ways to write the first name, if it is known."""
        if self.is_organisation or len(self.parts) < 2 or len(self.parts[0]) < 2:
            return []
        return [self._written[0], self.parts[0], *sorted(_nicknames(self.parts[0]))]

    def domain_labels(self) -> list[str]:
        """Return the ways in which a domain could spell the whole name."""
        forms: list[Sequence[str]] = []
        for parts in self._spellings:
            forms += [parts, [part for part in parts if part not in _JOINING]]
            if self.is_organisation:
                forms.append([part for part in parts if part not in _OF_ORGANISATIONS])
            elif len(parts) > 1:
                forms += [(parts[0], parts[-1]), (parts[-1], parts[0])]
        return list(dict.fromkeys(joint.join(form) for form in forms if form for joint in ("", "-")))

    def is_label(self, label: str) -> bool:
        """Tell whether a domain or a user name is the whole name run together, or an organisation's initials."""
        joined = "".join(tokens(label))
        main = [part for part in self.parts if part not in _JOINING]
        initials = ["".join(part[0] for part in chosen) for chosen in (self.parts, main) if len(chosen) > 2]
        return joined in self.domain_labels() or (self.is_organisation and joined in initials)

    def resembles_label(self, label: str) -> bool:
        """Tell whether a user name could come from the name, as `abyron`, `ada` and `akb` do from Ada K. Byron."""
        joined = "".join(tokens(label)).rstrip("0123456789")
        if not 1 < len(joined) <= len("".join(self.parts)) + _BESIDE_A_NAME:
            return False
        long_parts = [part for part in self.parts if len(part) > 2 and part not in _OF_ORGANISATIONS]
        # Three letters are inside many a word by chance.
        has_a_part = any(part[:5] in joined if len(part) > 3 else part in joined[:5] for part in long_parts)
        initials = "".join(part[0] for part in self.parts)
        return has_a_part or joined in (initials, *self.parts) or self.is_label(label)

    def _mention(self, parts: Sequence[str], text: str) -> Mention | None:
        found = tokens(text)
        if not parts or parts[-1] not in "".join(found):
            return None
        best = max(self._occurrences(parts, found), key=lambda one: (one[0].weight, one[2] - one[1]), default=None)
        if best is None:
            return None
        variant, start, end = best
        if _is_filler(found[:start]) and _is_filler(found[end:]):
            return Mention(variant, "is")
        if _is_filler(found[:start]) and _ends_a_part(text, found, end):
            return Mention(variant, "begins with")
        # In a list of people, one's family name is followed by the next one's given name.
        return None if variant is REORDERED and len(found) > 2 * (end - start) - 1 else Mention(variant, "contains")

    def _occurrences(self, parts: Sequence[str], found: Sequence[str]) -> Iterator[tuple[Variant, int, int]]:
        yield from ((SAME, *span) for span in _spans("".join(parts), found))
        if self.is_organisation or len(parts) < 2:
            return
        *given, family = parts
        for turned in (family + "".join(given), "".join(parts[1:]) + parts[0]):
            yield from ((REORDERED, *span) for span in _spans(turned, found))
        for start, end in _spans(family, found):
            for first in range(max(0, start - len(given) - 2), start):
                if variant := _compare_given_names(given, found[first:start]):
                    yield variant, first, end
                    if variant is SPELLED_OUT:
                        break  # J. Edgar is all of John Edgar, not the Edgar in it
            if start == 0 and end < len(found) <= end + 3 and (variant := _compare_given_names(given, found[end:])):
                yield min(variant, REORDERED), start, len(found)


def _words_in_order(typed: str) -> list[str]:
    """Return the words, without honorifics and legal forms. "Byron, Ada" is turned round."""

    def without_ending(text: str) -> list[str]:
        found = [word for word in re.split(r"\s+|(?<=\b\w\.)(?=\w{2})", text) if tokens(word)]
        while found and "".join(tokens(found[-1])) in _SUFFIXES | _LEGAL_FORMS:
            found.pop()
        return found

    before, _, after = typed.partition(",")
    first, second = without_ending(before), without_ending(after)
    found = second + first if _OF_ORGANISATIONS.isdisjoint(tokens(typed)) else first + second
    while len(found) > 1 and "".join(tokens(found[0])) in _HONORIFICS:
        found.pop(0)
    initials = (re.findall(r"\w", word) if re.fullmatch(r"(?:\w\.)+", word) else [word] for word in found)
    return [word for split in initials for word in split] or [word for word in typed.split() if tokens(word)]


def _spans(joined: str, found: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield the runs of words that spell `joined`, so that Chi-Chao, Chi Chao and Chichao are one name."""
    for start in range(len(found)):
        end, length = start, 0
        while end < len(found) and joined.startswith(found[end], length):
            length += len(found[end])
            end += 1
        if length == len(joined):
            yield start, end


def _compare_given_names(ours: Sequence[str], theirs: Sequence[str]) -> Variant | None:
    """Return which variant of `ours` is meant, or None if `theirs` seems to be something else altogether."""
    if any(word in _JOINING or not word.isalpha() for word in theirs):
        return None
    first, other = ours[0], theirs[0]
    if first == other:
        variant = OTHER_MIDDLE
    elif len(other) == 1 and first.startswith(other):
        variant = INITIAL
    elif len(first) == 1 and other.startswith(first):
        variant = SPELLED_OUT
    elif other in _nicknames(first):
        variant = NICKNAME
    elif len(first) == 1 and len(other) > 1 and list(theirs) == list(ours[1:]):
        return OTHER_MIDDLE  # one who goes by the middle name
    else:
        return NAMESAKE if first[0] == other[0] and len(theirs) <= 2 else None
    if not all(a.startswith(b) or b.startswith(a) for a, b in zip(ours[1:], theirs[1:], strict=False)):
        return NAMESAKE
    return variant if sum(len(word) > 1 for word in theirs[len(ours) :]) <= 1 else None


def _is_filler(found: Sequence[str]) -> bool:
    return not _FILLER.sub("", " ".join(found)).strip()


def _ends_a_part(text: str, found: Sequence[str], end: int) -> bool:
    """Tell whether only filler stands between the word before `end` and a separator."""
    ends = accumulate(len(tokens(part)) for part in _BETWEEN_PARTS.split(text))
    return _is_filler(found[end : next((count for count in ends if count >= end), len(found))])


@cache
def _nicknames(given: str) -> frozenset[str]:
    """Return nicknames and full forms, but not through a third name: Albert and Alan are both Al, not each other."""
    return frozenset(_nicknamer().nicknames_of(given) | _nicknamer().canonicals_of(given))


@cache
def _nicknamer() -> NickNamer:
    from nicknames import NickNamer

    return NickNamer()
