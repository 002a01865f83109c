"""The Bookmarks screen."""

from __future__ import annotations

import json
from typing import TypeVar

from squeal.apps.bookmarks import BookmarkFinding
from squeal.apps.health import DEAD
from squeal.connection.arguments import MIN_CONFIDENCE
from squeal.errors import ProgrammingError
from squeal.tasks.task import Task
from squeal.ui.adapters import add_query, fetching_view, view

_Value = TypeVar("_Value")

_OWNERS = "MSELECT owner, count(*) AS bookmarks FROM bookmark GROUP BY 1 ORDER BY 1"
_FOLDERS = """
    MSELECT folder_list, sum(kind = 'bookmark') AS bookmarks,
        group_concat(iif(kind = 'folder', note), char(10)) AS note
    FROM bookmark_entry WHERE owner = :owner GROUP BY 1 ORDER BY min(id)"""
_TAGS = """
    MSELECT t.value AS tag, count(*) AS bookmarks FROM bookmark b, json_each(b.tag_list) t
    WHERE b.owner = :owner GROUP BY 1 ORDER BY 2 DESC, 1"""
_LISTING = """
    MSELECT b.id, b.title, b.href, b.note, b.folder, b.tag_list AS tags, date(b.added_at) AS added, p.verdict,
        EXISTS (SELECT 1 FROM page_version v WHERE v.url = b.url) AS has_copy, b.kind
    FROM bookmark_entry b LEFT JOIN page p ON p.url = b.url
    WHERE b.owner = :owner AND b.kind <> 'folder'{} ORDER BY b.id"""
_IN_FOLDER = " AND substr(b.folder_list, 1, length(:start) + 1) IN (:start || ']', :start || ',')"
_WITH_TAG = " AND :tag IN (SELECT value FROM json_each(b.tag_list))"


@view
def bookmark_overview(task: Task, owner: str) -> None:
    add_query(task, "owners", _OWNERS)
    add_query(task, "folders", _FOLDERS, owner=owner)
    add_query(task, "tags", _TAGS, owner=owner)
    last_edit(task, owner)


@view
def last_edit(task: Task, owner: str) -> None:
    task.add("last_edit", ["id", "description"], filter(None, [task.web.last_bookmark_edit(owner)]))


@view
def bookmarks(task: Task, owner: str, words: str = "", folder: list[str] | None = None, tag: str = "") -> None:
    sql = _LISTING.format(_IN_FOLDER * bool(folder) + _WITH_TAG * bool(tag))
    add_query(task, "bookmarks", sql, owner=owner, tag=tag, start=json.dumps(folder, ensure_ascii=False)[:-1])
    if words.strip():
        found, (name, columns, rows) = task.web.find_bookmarks(owner, words, task), task.tables.pop()
        task.queries.clear()  # no query gives these rows
        task.add(name, [*columns, "match"], [(*row, found[row[0]]) for row in rows if row[0] in found])


@view
def bookmark_details(task: Task, owner: str, ids: list[int]) -> None:
    """Give the whole of some bookmarks, whose texts a table cuts short and whose icons would bloat it."""
    sql = """MSELECT id, href, title, folder, tag_list, note, icon FROM bookmark_entry
        WHERE owner = :owner AND id IN (SELECT value FROM json_each(:ids))"""
    add_query(task, "details", sql, owner=owner, ids=json.dumps(ids))


@view
def save_bookmark(
    task: Task, owner: str, url: str, title: str, folder: str, tags: list[str], note: str, id: int | None = None
) -> None:
    with task.web.bookmark_editor(owner) as editor:
        if id is None:
            editor.add(url, title, folder, tags, note)
        else:
            editor.change(id, url, title, folder, tags, note)


@view
def move_bookmarks(task: Task, owner: str, ids: list[int], folder: str) -> None:
    with task.web.bookmark_editor(owner) as editor:
        editor.move(ids, folder)


@view
def tag_bookmarks(task: Task, owner: str, ids: list[int], add: list[str], remove: list[str]) -> None:
    with task.web.bookmark_editor(owner) as editor:
        editor.tag(ids, add, remove)


@view
def delete_bookmarks(task: Task, owner: str, ids: list[int]) -> None:
    with task.web.bookmark_editor(owner) as editor:
        editor.delete(ids)


@view
def save_folder(task: Task, owner: str, path: list[str], folder: str, note: str) -> None:
    with task.web.bookmark_editor(owner) as editor:
        editor.change_folder(path, folder, note)


@view
def delete_folder(task: Task, owner: str, path: list[str]) -> None:
    with task.web.bookmark_editor(owner) as editor:
        editor.delete_folder(path)


@view
def repair_bookmarks(task: Task, owner: str, ids: list[int], urls: list[str]) -> None:
    with task.web.bookmark_editor(owner) as editor:
        editor.repair(_paired(ids, urls))


@view
def merge_bookmarks(task: Task, owner: str, ids: list[int], originals: list[int]) -> None:
    with task.web.bookmark_editor(owner) as editor:
        editor.merge(_paired(ids, originals))


@view
def undo_edit(task: Task, owner: str, edit: int) -> None:
    with task.web.bookmark_editor(owner) as editor:
        editor.undo(edit)


@fetching_view
def review(task: Task, owner: str, ask_helpers: bool = False) -> None:
    found = task.web.review_bookmarks(owner, ask_helpers, task)
    rows = [(*finding, _advice(finding), number, original) for number, original, finding in found]
    task.add("findings", [*BookmarkFinding._fields, "advice", "id", "original"], rows)


@view
def last_review(task: Task, owner: str) -> None:
    """Judge by the stored pages, which are those of the last check."""
    review(task, owner)


def _advice(finding: BookmarkFinding) -> str:
    """Return what may be done with a bookmark unseen. A repair that is unsure is for the user to look at."""
    if finding.new_url:
        return "repair" if (finding.confidence or 0) >= MIN_CONFIDENCE else "look"
    return "delete" if finding.verdict in DEAD else "merge" if finding.verdict == "duplicate" else "keep"


def _paired(ids: list[int], values: list[_Value]) -> dict[int, _Value]:
    if len(ids) != len(values):
        raise ProgrammingError("there must be one value for each id")
    return dict(zip(ids, values, strict=True))
