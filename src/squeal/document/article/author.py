"""Who wrote an article."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from squeal.document.article.stated import Stated, squeeze
from squeal.document.article.surroundings import TextRun, runs_in
from squeal.document.dates import find_dates
from squeal.document.decoding import Tree

_META = ("author", "article:author", "dc.creator", "dcterms.creator", "parsely-author", "sailthru.author")
_BY = (
    r"(?:(?:written|posted|published|words|text|story|started|article|asked|authored) )?by"
    r"|von|par|por|door|(?:authors?|autora?|auteur|autore|автор|作者)(?=[:：]|$)"
)
_LEAD = re.compile(rf"(?:^|[|•·,–—\d] ?)(?:{_BY})\b[:：]? ?", re.I)
_END = re.compile(r"\s[-–—/]\s|[|•·»]|\((?!\w+\) \w)|\s(?i:updated|published|posted|last)\b|\s(?:on|at)\s*$")
_PLACE = re.compile(r"\s(?:on|in|at|for)\b")  # "by Ada Marsh in Science"
_MARKED = re.compile(r"author(?!i)|byline|user-?name|\bposter|writer")
_PROFILE = re.compile(
    r"/(?:authors?|users?|u|members?|register|memberlist|profiles?|contributors?|people|staff)[/.?]\w", re.I
)
_CREDITS = "a[rel~=author], a[href*='/author/'], a[href*='/authors/'], [class*=author-name i], [class*=author__name i]"
_NOT_A_NAME = re.compile(
    r"https?:|www\.|\S@\S|[{}<>!?]|^[\W\d]*$|^[ -~]{,2}$"  # addresses, templates, slogans, initials
    r"|^(?:admin(?:istrator)?|authors?|unknown|anonymous|null|none|home|share|follow"
    r"|about|posted|written|published|updated|last|read|view|more|see|reviewed|edited|log ?in|sign|subscribe|by"
    r"|repl(?:y|ies)|members?|subscription|facebook|twitter|youtube|instagram|linkedin)\b",
    re.I,
)
_LOGIN = re.compile(r"[a-z\d]+(?:\.[a-z\d]+)+").fullmatch
# These two were chosen by judgement, and checked with benchmarks/bylines.py.
_MAX_WORDS = 6  # between commas
_MAX_CREDITS = 4  # more than this credit a list of other pages


def find_author(tree: Tree, stated: Stated, runs: list[TextRun], is_dated: bool) -> str | None:
    """Return the names of the authors, with commas between them.

    Markup that merely hints at an author counts only on a page that has a date, as shops and menus have it too.
    """
    statements = (
        (" ".join(reversed(name.split(", ", 1))) for name in stated.meta("citation_author")),  # "Lovelace, Ada"
        stated.values(stated.writings, "author"),
        stated.meta(*_META),
    )
    names = list(filter(None, map(_joined, statements)))
    # A publishing system fills in the site's name or a login, even where the byline names a person.
    if name := next((name for name in names if squeeze(name) not in stated.site_names and not _LOGIN(name)), None):
        return name
    if not is_dated:
        bylines = (run for run in runs if _LEAD.match(run.text) or _LEAD.fullmatch(run.previous))
        return next(filter(None, map(_introduced, bylines)), None)
    return next(filter(None, chain(_shown(tree, stated, runs), names)), None)


def _shown(tree: Tree, stated: Stated, runs: list[TextRun]) -> Iterator[str | None]:
    """Yield what each kind of evidence in the page's body says, the most reliable first."""
    yield _joined(stated.microdata("author"))
    yield from (_introduced(run) or _linked(run) for run in runs)
    yield from _marked(runs)
    yield _credited_elsewhere(tree)


def _introduced(run: TextRun) -> str | None:
    """Return the name that follows a word such as "by"."""
    if lead := _LEAD.search(run.text):
        name = _name(_PLACE.split(run.text[lead.end() :])[0])
        name = name if name and name[0].isalpha() and not name[0].islower() else None  # "by far the best"
    else:
        lead = _LEAD.search(run.previous)
        name = _name(run.text) if lead and lead.end() == len(run.previous) else None
    return name if name and not run.is_incidental() else None


def _linked(run: TextRun) -> str | None:
    """Return the name that links to a profile."""
    link = run.element.closest("a")
    return _name(run.text) if link and _PROFILE.search(link.attr("href") or "") else None


def _marked(runs: list[TextRun]) -> Iterator[str | None]:
    """Yield the names whose markup calls them an author."""
    return (_name(run.text) for run in runs if _MARKED.search(run.names()))


def _credited_elsewhere(tree: Tree) -> str | None:
    """Return the name in the page's links to authors and notes about them, if they agree."""
    marked = tree.select(_CREDITS)
    if len(marked) > _MAX_CREDITS:
        return None
    names = {name for element in marked for run in runs_in(element)[:1] if (name := _name(run.text))}
    return names.pop() if len(names) == 1 else None


def _joined(texts: Iterable[str]) -> str | None:
    return ", ".join(dict.fromkeys(filter(None, map(_name, texts)))) or None


def _name(text: str) -> str | None:
    """Return the name at the start of a byline, without what follows it."""
    if lead := _LEAD.match(text):
        text = text[lead.end() :]
    if dates := find_dates(text):
        text = text[: dates[0].start]
    text = _END.split(text)[0].strip(" ,:;&-–—")
    return None if _NOT_A_NAME.search(text) or any(part.count(" ") > _MAX_WORDS for part in text.split(",")) else text
