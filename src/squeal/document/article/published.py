"""The day on which an article was published."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from datetime import date, timedelta

from squeal.document.article.stated import Stated
from squeal.document.article.surroundings import TextRun, runs_in
from squeal.document.dates import find_dates, parse_date
from squeal.document.decoding import Tree

_PUBLICATION_KEY = re.compile(r"publi(?:sh|cation)|pub.?date|date.?(?:issued|created)|^dcterms\.(?:issued|created)")
_DATE_KEYS = ("citation_date", "dc.date", "dcterms.date", "date")
_MARKED = (
    "time, [class*=publish i], [class*=post-date i], [class*=entry-date i], [class*=updated i], [class*=modified i]"
)
_UPDATED = re.compile(r"updat|modif|edited|review|revis|aktualis|actualiz|atualiz|aggiorn|à jour|обновл|更新", re.I)
_OTHER_EVENT = re.compile(r"join|regist|since|expir|\bends?\b|until|deliver|deadline|through|founded|born|died", re.I)
_IN_PATH = re.compile(r"/((?:19|20)\d\d)[/-](\d\d?|[a-z]{3})[/-](\d\d?)[/-]")
_HAS_DIGIT = re.compile(r"\d").search
_FIRST_DAY = "1991-01-01"  # of the Web; an earlier date is one that the page tells of
# These three were chosen by judgement, and checked with benchmarks/bylines.py.
_MAX_WORDS = 14  # in a dateline; more make a sentence that mentions a date
_MAX_MARKED = 4  # more elements than this date a list of other pages
_MAX_LABEL = 30  # characters in a run that says what the next one is


def find_published(tree: Tree, stated: Stated, runs: list[TextRun], url: str) -> str | None:
    """Return the day of publication. A page that shows only the day of its last update gives that."""
    shown = list(_shown(runs))
    datelines = [day for day, is_update in shown if not is_update]
    if day := _first_date(_statements(stated)):
        # Statements are often in UTC, or renewed when a page is moved, so a dateline wins unless it is later.
        is_trusted = datelines and date.fromisoformat(datelines[0]) <= date.fromisoformat(day) + timedelta(days=1)
        return datelines[0] if is_trusted else day
    paths = filter(None, map(_IN_PATH.search, (url, *stated.meta("og:url"))))
    in_path = _first_date("/".join(path.groups()) for path in paths)
    if len(set(datelines)) > 2 and datelines[0] != min(datelines):  # an index; a thread starts with its oldest post
        return in_path
    return next(filter(None, (*datelines, in_path, *(day for day, _ in shown))), None) or _marked_elsewhere(tree)


def _statements(stated: Stated) -> Iterator[str]:
    yield from stated.meta("article:published_time")
    yield from stated.values(stated.writings, "datePublished")
    yield from stated.meta(*filter(_PUBLICATION_KEY.search, stated.meta_keys))
    yield from stated.values(stated.writings, "dateCreated")
    yield from stated.microdata("datePublished", "dateCreated")
    yield from stated.meta(*_DATE_KEYS)


def _first_date(texts: Iterable[str]) -> str | None:
    return next(filter(None, map(parse_date, texts)), None)


def _shown(runs: list[TextRun]) -> Iterator[tuple[str, bool]]:
    """Yield each date that stands alone or with a label, and whether it is that of an update."""
    for run in runs:
        if not (_HAS_DIGIT(run.text) or run.element.tag == "time") or run.text.count(" ") >= _MAX_WORDS:
            continue
        mention = next(iter(find_dates(run.text)), None)
        time = run.element.closest("[datetime]")
        day = (mention and mention.iso) or (time and parse_date(time.attr("datetime") or ""))
        if day and day >= _FIRST_DAY and not run.is_incidental():
            label = run.text[: mention.start] if mention else ""
            if len(label) <= len("on ") and len(run.previous) <= _MAX_LABEL and not find_dates(run.previous):
                label = run.previous
            if not _OTHER_EVENT.search(label):
                yield day, bool(_UPDATED.search(label))


def _marked_elsewhere(tree: Tree) -> str | None:
    """Return the date in elements that are named for one, if they agree."""
    marked = tree.select(_MARKED)
    days = {day for element in marked for day, _ in _shown(runs_in(element))} if len(marked) <= _MAX_MARKED else set()
    return days.pop() if len(days) == 1 else None
