"""Recognise a missing file among those that are there, by its name and by what the links to it say."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

PAGE_SUFFIXES = (".html", ".htm", ".xhtml", ".md", ".markdown", ".mdx", ".rst")
_INDEX_STEMS = ("index", "_index", "README")
_NUMBER_OR_LANGUAGE = re.compile(r"\d+|(?<=[/.])[a-z]{2}(?:[-_][A-Za-z]{2})?(?=[/.])")
_VERSION_FOLDER = re.compile(
    r"/(?:(?:v|version-)?\d+(?:\.[\dx]+)*|old|archived?|legacy|deprecated"
    r"|(?:ar|de|en|es|fr|it|ja|ko|nl|pl|pt|ru|tr|uk|zh)(?:[-_]\w{2,4})?)(?=/)"
)

# These are chosen by judgement, not tuned.
SURE, LIKELY, POSSIBLE = 0.9, 0.8, 0.6
_SIMILAR_NAMES = 0.7  # difflib's ratio
_POINTS_TO_OFFER, _POINTS_TO_BE_SURE, _LEAD = 2, 4, 2


class Guess(NamedTuple):
    path: Path
    confidence: float
    why: str


class Outline(NamedTuple):
    """What a page calls itself, and its parts."""

    titles: set[str]  # as `words_of` gives them, like the headings
    headings: set[str]
    anchors: set[str]


@dataclass
class Mentions:
    """What all the links to one missing file say of it."""

    words: set[str] = field(default_factory=set)
    fragments: set[str] = field(default_factory=set)

    def add(self, words: str, fragment: str) -> None:
        self.words.update(filter(None, [words_of(words)]))
        self.fragments.update(filter(None, [unquote(fragment)]))

    @property
    def has_telling_fragments(self) -> bool:
        """Whether they are more than one plain word, such as `usage`, which any page might have."""
        return len(words_of(" ".join(self.fragments)).split()) > 1


class Clues:
    """An index of the existing files by folder, title, heading and anchor. `unlinked` have no link to them."""

    def __init__(self, files: Iterable[Path], outlines: Mapping[Path, Outline], unlinked: set[Path]) -> None:
        self._outlines, self.unlinked = outlines, unlinked
        self._by_folder: dict[Path, set[Path]] = defaultdict(set)
        self._by_title: dict[str, set[Path]] = defaultdict(set)
        self._by_heading: dict[str, set[Path]] = defaultdict(set)
        self._by_anchor: dict[str, set[Path]] = defaultdict(set)
        for file in files:
            self._by_folder[page_of(file).parent].add(file)
        for file, outline in outlines.items():
            for index, keys in zip((self._by_title, self._by_heading, self._by_anchor), outline, strict=True):
                for key in keys:
                    index[key].add(file)

    def renamed(self, old: Path, mentions: Mentions, candidates: Iterable[Guess]) -> Guess | None:
        """Return the file with the most points. To be sure takes a clear lead, and a sign in the file's own text."""
        titled = _sole_holders(self._by_title, mentions.words)
        headed = _sole_holders(self._by_heading, mentions.words)
        anchored = self.with_anchors(mentions.fragments)
        suggested = {guess.path: guess.why for guess in candidates}
        neighbours = self._by_folder.get(page_of(old).parent, set())
        ranked = []
        for file in {*titled, *headed, *anchored, *suggested, *neighbours}:
            if not is_same_type(old, file) or file == old:
                continue
            own_signs = {
                "its title is the link's words": 2 * (file in titled),
                "it alone has the fragments": (anchored == {file}) * (1 + mentions.has_telling_fragments),
            }
            signs = own_signs | {
                suggested.get(file, ""): 2 * (file in suggested),
                "a heading has the link's words": file in headed and file not in titled,
                "its name is similar": _are_similar(page_of(old).name, page_of(file).name),
                "nothing links to it": file in self.unlinked,
            }
            points = sum(signs.values())
            is_proven = max(own_signs.values()) > 1 and not is_another_version(old, file)
            is_new_name = file in self.unlinked or file in suggested or min(own_signs.values()) > 1
            why = ", ".join(sign for sign, worth in signs.items() if worth)
            ranked.append((points + (file in neighbours), points, is_proven and is_new_name, why, file))
        ranked.sort(reverse=True)
        if not ranked or ranked[0][1] < _POINTS_TO_OFFER:
            return None
        points, _, may_be_sure, why, file = ranked[0]
        lead = points - (ranked[1][0] if len(ranked) > 1 else 0)
        if not lead:
            return None
        is_sure = may_be_sure and points >= _POINTS_TO_BE_SURE and lead >= _LEAD
        return Guess(file, SURE if is_sure else LIKELY if points >= _POINTS_TO_BE_SURE else POSSIBLE, why)

    def with_anchors(self, fragments: set[str]) -> set[Path]:
        """Return the pages that have most of these anchors. One or two of many may have been dropped."""
        counts: dict[Path, int] = defaultdict(int)
        for fragment in fragments:
            for file in self._by_anchor.get(fragment, ()):
                counts[file] += 1
        return {file for file, count in counts.items() if count > len(fragments) / 2}


def words_of(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def page_of(path: Path) -> Path:
    """Return what `guide.md`, `guide.html` and `guide/index.md` have in common."""
    if path.suffix.lower() not in PAGE_SUFFIXES:
        return path
    return path.parent if path.stem in _INDEX_STEMS else path.with_suffix("")


def is_same_type(old: Path, new: Path) -> bool:
    return new.suffix.lower() in (PAGE_SUFFIXES if old.suffix.lower() in ("", *PAGE_SUFFIXES) else [old.suffix.lower()])


def is_another_version(old: Path, new: Path) -> bool:
    """Tell whether the paths differ only in a number or a language, as `v1/api.md` and `v2/api.md` do."""
    marks = (_NUMBER_OR_LANGUAGE, _VERSION_FOLDER)
    return any(mark.sub("", old.as_posix()) == mark.sub("", new.as_posix()) for mark in marks)


def _sole_holders(index: Mapping[str, set[Path]], keys: set[str]) -> set[Path]:
    return {file for key in keys if len(files := index.get(key, set())) == 1 for file in files}


def _are_similar(old: str, new: str) -> bool:
    matcher = SequenceMatcher(None, before := words_of(old), after := words_of(new))
    if f" {before} " in f" {after} " or f" {after} " in f" {before} ":
        return True
    return matcher.quick_ratio() >= _SIMILAR_NAMES and matcher.ratio() >= _SIMILAR_NAMES
