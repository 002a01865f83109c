"""Turn what is known of each address into findings and a repaired collection. Nothing here does I/O."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from squeal import urls
from squeal.apps.bookmarks import BookmarkCheck, BookmarkFinding, SavedBookmark
from squeal.apps.bookmarks.folders import page_url
from squeal.apps.health import DEAD, Diagnosis
from squeal.formats.times import to_datetime
from squeal.mining.soft_404 import keeps_name
from squeal.store.bookmarks import BOOKMARK, Bookmark, only_bookmarks

_SHARED_TARGET = 0.5  # the confidence in a redirect that leads where those of other bookmarks do


class Repairs(NamedTuple):
    min_confidence: float
    drop_dead: bool
    drop_duplicates: bool


class Assessment(NamedTuple):
    check: BookmarkCheck  # the result for the user
    entries: list[Bookmark]  # the collection as it would be written
    places: list[tuple[int, int | None]]  # of each finding's bookmark, and of the one that it duplicates
    undecided: int  # dead bookmarks with a repair that was not sure enough to be made


def is_checkable(bookmark: Bookmark) -> bool:
    return page_url(bookmark) is not None


def assess(entries: Sequence[Bookmark], diagnoses: Mapping[str, Diagnosis], repairs: Repairs) -> Assessment:
    diagnoses = _doubting_shared_targets(diagnoses)
    findings: list[tuple[int, int | None, BookmarkFinding]] = []
    result = dict(enumerate(entries))
    verdicts: dict[int, str] = {}  # of the bookmarks, after the repair
    repaired, offered = set(), set()
    for index, bookmark in enumerate(entries):
        if bookmark.kind != BOOKMARK:
            continue
        diagnosis = diagnoses[bookmark.url] if is_checkable(bookmark) else Diagnosis("alive", "")
        verdicts[index] = diagnosis.verdict
        if diagnosis.verdict == "alive":
            continue
        moved = moved_to(bookmark, diagnosis.new_address) if diagnosis.new_address else None
        findings.append((index, None, _finding(bookmark, diagnosis._replace(new_address=moved and moved.address))))
        if moved and (diagnosis.confidence or 0) >= repairs.min_confidence:
            result[index], verdicts[index] = moved, "alive"
            repaired.add(index)
        elif moved and diagnosis.verdict in DEAD:
            offered.add(index)

    for kept, *copies in _same_pages({index: result[index] for index in verdicts}, verdicts):
        original = entries[kept]
        where = f"in {'/'.join(original.folder)}" if original.folder else "at the top"
        for index in copies:
            reason = f"it is the same page as {original.address}, {where}"
            findings.append((index, kept, _finding(entries[index], Diagnosis("duplicate", reason))))
        if copies and repairs.drop_duplicates:
            result[kept] = combined(result[kept], [result.pop(index) for index in copies])
    if repairs.drop_dead:
        result = {index: one for index, one in result.items() if verdicts.get(index) not in DEAD or index in offered}

    findings.sort(key=lambda found: found[0])
    checked = sum(map(is_checkable, entries))
    check = BookmarkCheck(
        checked=checked,
        skipped=len(verdicts) - checked,
        findings=[finding for _, _, finding in findings],
        bookmarks=list(map(_saved, only_bookmarks(result.values()))),
        repaired=len(repaired & result.keys()),
        dropped=len(entries) - len(result),
    )
    places = [(index, kept) for index, kept, _ in findings]
    return Assessment(check, list(result.values()), places, len(offered & result.keys()))


def _doubting_shared_targets(diagnoses: Mapping[str, Diagnosis]) -> dict[str, Diagnosis]:
    """Lower the confidence where different pages redirect to one, under another name: that may be only a notice."""
    sources: defaultdict[str, set[str]] = defaultdict(set)
    for url, one in diagnoses.items():
        if one.verdict == "moved" and one.new_address and not keeps_name(url, one.new_address):
            sources[one.new_address].add(url)
    doubted = dict(diagnoses)
    for url in (url for found in sources.values() if len(set(map(urls.page_key, found))) > 1 for url in found):
        reason = f"{diagnoses[url].reason}, as another bookmark does"
        doubted[url] = diagnoses[url]._replace(reason=reason, confidence=_SHARED_TARGET)
    return doubted


def _saved(one: Bookmark) -> SavedBookmark:
    added_at = None if one.added_at is None else to_datetime(one.added_at)
    return SavedBookmark(
        one.url,
        one.address,
        one.title,
        one.folder,
        one.tags,
        one.note,
        added_at,
        one.keyword,
        one.is_private,
        "unread" in one.flags,
    )


def _same_pages(bookmarks: Mapping[int, Bookmark], verdicts: Mapping[int, str]) -> list[list[int]]:
    """Group the duplicates, the one to keep first: the first that works, or else the first that is not dead."""
    groups: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for index, bookmark in bookmarks.items():
        is_web = urls.is_http(bookmark.url)
        groups[(urls.page_key(bookmark.url), _fragment(bookmark)) if is_web else ("", bookmark.address)].append(index)
    return [sorted(group, key=lambda n: (verdicts[n] != "alive", verdicts[n] in DEAD)) for group in groups.values()]


def combined(kept: Bookmark, copies: Sequence[Bookmark]) -> Bookmark:
    """Return `kept` with what the user wrote on its copies, so that it is not lost with them."""
    same = [kept, *copies]
    private = {"private"} & {flag for bookmark in copies for flag in bookmark.flags}
    return kept._replace(
        title=next(filter(None, (bookmark.title for bookmark in same)), None),
        tags=tuple(dict.fromkeys(tag for bookmark in same for tag in bookmark.tags)),
        note="\n".join(dict.fromkeys(bookmark.note for bookmark in same if bookmark.note)) or None,
        keyword=next(filter(None, (bookmark.keyword for bookmark in same)), None),
        flags=tuple(sorted({*kept.flags, *private})),
    )


def moved_to(bookmark: Bookmark, address: str) -> Bookmark:
    url, _, section = address.partition("#")
    fragment = _fragment(bookmark) or section
    return bookmark._replace(url=url, href=f"{url}#{fragment}" if fragment else None)


def _fragment(bookmark: Bookmark) -> str:
    return bookmark.address.partition("#")[2]


def _finding(bookmark: Bookmark, diagnosis: Diagnosis) -> BookmarkFinding:
    return BookmarkFinding(bookmark.address, bookmark.title, "/".join(bookmark.folder), *diagnosis)
