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
from squeal.store.bookmarks import Bookmark


class Repairs(NamedTuple):
    min_confidence: float
    drop_dead: bool
    drop_duplicates: bool


def is_checkable(bookmark: Bookmark) -> bool:
    return page_url(bookmark) is not None


def assess(
    bookmarks: Sequence[Bookmark], diagnoses: Mapping[str, Diagnosis], repairs: Repairs
) -> tuple[BookmarkCheck, list[Bookmark]]:
    """Return the result for the user, and the repaired collection as it would be written."""
    findings: list[tuple[int, BookmarkFinding]] = []
    result: dict[int, Bookmark] = {}
    verdicts: dict[int, str] = {}  # after the repair
    repaired = set()
    for index, bookmark in enumerate(bookmarks):
        result[index] = bookmark
        diagnosis = diagnoses[bookmark.url] if is_checkable(bookmark) else Diagnosis("alive", "")
        verdicts[index] = diagnosis.verdict
        if diagnosis.verdict == "alive":
            continue
        moved = _moved_to(bookmark, diagnosis.new_address) if diagnosis.new_address else None
        findings.append((index, _finding(bookmark, diagnosis._replace(new_address=moved and moved.address))))
        if moved and (diagnosis.confidence or 0) >= repairs.min_confidence:
            result[index], verdicts[index] = moved, "alive"
            repaired.add(index)

    for kept, *copies in _same_pages(result, verdicts):
        original = bookmarks[kept]
        where = f"in {'/'.join(original.folder)}" if original.folder else "at the top"
        for index in copies:
            reason = f"it is the same page as {original.address}, {where}"
            findings.append((index, _finding(bookmarks[index], Diagnosis("duplicate", reason))))
        if copies and repairs.drop_duplicates:
            result[kept] = _combined(result[kept], [result.pop(index) for index in copies])
    if repairs.drop_dead:
        result = {index: bookmark for index, bookmark in result.items() if verdicts[index] not in DEAD}

    checked = sum(map(is_checkable, bookmarks))
    check = BookmarkCheck(
        checked=checked,
        skipped=len(bookmarks) - checked,
        findings=[finding for _, finding in sorted(findings, key=lambda pair: pair[0])],
        bookmarks=list(map(_saved, result.values())),
        repaired=len(repaired & result.keys()),
        dropped=len(bookmarks) - len(result),
    )
    return check, list(result.values())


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


def _combined(kept: Bookmark, copies: Sequence[Bookmark]) -> Bookmark:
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


def _moved_to(bookmark: Bookmark, address: str) -> Bookmark:
    url, _, section = address.partition("#")
    fragment = _fragment(bookmark) or section
    return bookmark._replace(url=url, href=f"{url}#{fragment}" if fragment else None)


def _fragment(bookmark: Bookmark) -> str:
    return bookmark.address.partition("#")[2]


def _finding(bookmark: Bookmark, diagnosis: Diagnosis) -> BookmarkFinding:
    return BookmarkFinding(bookmark.address, bookmark.title, "/".join(bookmark.folder), *diagnosis)
