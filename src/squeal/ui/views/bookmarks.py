"""The Bookmarks screen."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from squeal import urls
from squeal.apps.bookmarks import BookmarkFinding, Reviewed
from squeal.apps.health import DEAD
from squeal.connection.arguments import MIN_CONFIDENCE
from squeal.errors import ProgrammingError
from squeal.pages.policy import Policy
from squeal.tasks.task import Task
from squeal.ui.adapters import add_query, fetching_view, look_up, view

if TYPE_CHECKING:
    from squeal.apps.bookmarks.editing import Editor

_Value = TypeVar("_Value")

_OWNERS = "MSELECT owner, count(*) AS bookmarks FROM bookmark GROUP BY 1 ORDER BY 1"
_FOLDERS = """
    MSELECT folder_list, sum(kind = 'bookmark') AS bookmarks,
        group_concat(iif(kind = 'folder', note), char(10)) AS note
    FROM bookmark_entry WHERE owner = :owner GROUP BY 1 ORDER BY min(id)"""
_TAGS = """
    MSELECT t.value AS tag, count(*) AS bookmarks FROM bookmark b, json_each(b.tag_list) t
    WHERE b.owner = :owner GROUP BY 1 ORDER BY 2 DESC, 1"""
_MARKS = """
    MSELECT m.value AS mark, count(*) AS bookmarks FROM bookmark_entry b, json_each('["unread", "private"]') m
    WHERE b.owner = :owner AND instr(b.flags, m.value) GROUP BY 1"""
# A redirect to a page that works may be to a notice that the site has closed, which only a check can tell.
_LISTING = """
    MSELECT b.id, b.title, b.href, b.note, nullif(b.folder, '') AS folder, nullif(b.tags, '') AS tags, b.flags,
        date(b.added_at) AS added,
        iif(p.verdict = 'ok' AND p.final_url <> p.url, 'redirected', p.verdict) AS verdict,
        EXISTS (SELECT 1 FROM page_version v WHERE v.url = b.url) AS has_copy,
        b.kind = 'separator' AS is_separator, b.folder_list, b.tag_list
    FROM bookmark_entry b LEFT JOIN page p ON p.url = b.url
    WHERE b.owner = :owner AND b.kind <> 'folder'{} ORDER BY b.id"""
_VERSIONS = """
    MSELECT b.id, (SELECT count(*) FROM page_version v WHERE v.url = b.url) FROM bookmark_entry b
    WHERE b.owner = :owner"""
_IN_FOLDER = " AND substr(b.folder_list, 1, length(:start) + 1) IN (:start || ']', :start || ',')"
_WITH_TAG = " AND :tag IN (SELECT value FROM json_each(b.tag_list))"
_WITH_MARK = " AND instr(b.flags, :mark)"


@view
def bookmark_overview(task: Task, owner: str) -> None:
    add_query(task, "owners", _OWNERS)
    add_query(task, "folders", _FOLDERS, owner=owner)
    add_query(task, "tags", _TAGS, owner=owner)
    add_query(task, "marks", _MARKS, owner=owner)
    task.add("last_edit", ["id", "description"], filter(None, [task.web.last_bookmark_edit(owner)]))


@view
def bookmarks(
    task: Task, owner: str, words: str = "", folder: list[str] | None = None, tag: str = "", mark: str = ""
) -> None:
    sql = _LISTING.format(_IN_FOLDER * bool(folder) + _WITH_TAG * bool(tag) + _WITH_MARK * bool(mark))
    start = json.dumps(folder, ensure_ascii=False)[:-1]
    add_query(task, "bookmarks", sql, owner=owner, tag=tag, mark=mark, start=start)
    if words.strip():
        found, (name, columns, rows) = task.web.find_bookmarks(owner, words, task), task.tables.pop()
        task.queries.clear()  # no query gives these rows
        listed = {row[0]: row for row in rows}
        task.add(name, [*columns, "match"], [(*listed[n], match) for n, match in found.items() if n in listed])


@fetching_view
def new_bookmark(task: Task, owner: str, url: str) -> None:
    """Give the folders that have a page already, and its title. Asking for that also stores a copy."""
    url = urls.web_url(url)
    sql = "MSELECT DISTINCT folder FROM bookmark WHERE owner = :owner AND url = :url"
    add_query(task, "folders", sql, owner=owner, url=url)
    add_query(task, "page", "SELECT title, verdict FROM page WHERE url = :url", url=url)


@view
def bookmark_details(task: Task, owner: str, ids: list[int]) -> None:
    """Give the whole of some bookmarks, whose texts a table cuts short and whose icons would bloat it."""
    sql = """MSELECT id, href, title, folder, tag_list, note, flags, icon FROM bookmark_entry
        WHERE owner = :owner AND id IN (SELECT value FROM json_each(:ids))"""
    add_query(task, "details", sql, owner=owner, ids=json.dumps(ids))


@view
def save_bookmark(
    task: Task,
    owner: str,
    url: str,
    title: str,
    folder: str,
    tags: list[str],
    note: str,
    marks: list[str],
    id: int | None = None,
) -> None:
    with _editing(task, owner) as editor:
        if id is None:
            editor.add(url, title, folder, tags, note, marks)
        else:
            editor.change(id, url, title, folder, tags, note, marks)


@view
def move_bookmarks(task: Task, owner: str, ids: list[int], folder: str) -> None:
    with _editing(task, owner) as editor:
        editor.move(ids, folder)


@view
def tag_bookmarks(task: Task, owner: str, ids: list[int], add: list[str], remove: list[str]) -> None:
    with _editing(task, owner) as editor:
        editor.tag(ids, add, remove)


@view
def delete_bookmarks(task: Task, owner: str, ids: list[int]) -> None:
    with _editing(task, owner) as editor:
        editor.delete(ids)


@view
def save_folder(task: Task, owner: str, path: list[str], folder: str, note: str) -> None:
    with _editing(task, owner) as editor:
        task.add("path", ["name"], zip(editor.change_folder(path, folder, note)))


@view
def delete_folder(task: Task, owner: str, path: list[str]) -> None:
    with _editing(task, owner) as editor:
        editor.delete_folder(path)


@view
def repair_bookmarks(task: Task, owner: str, ids: list[int], urls: list[str]) -> None:
    with _editing(task, owner) as editor:
        editor.repair(_paired(ids, urls))


@view
def merge_bookmarks(task: Task, owner: str, ids: list[int], originals: list[int]) -> None:
    with _editing(task, owner) as editor:
        editor.merge(_paired(ids, originals))


@view
def undo_edit(task: Task, owner: str, edit: int) -> None:
    with task.web.bookmark_editor(owner) as editor:
        editor.undo(edit)


@fetching_view
def review(task: Task, owner: str, ask_helpers: bool = False) -> None:
    found = task.web.review_bookmarks(owner, ask_helpers, task)
    versions = {row[0]: row[1] for row in look_up(task, _VERSIONS, owner=owner)}
    # The latest version of a soft 404 says only that the page is not there.
    notices = {one.id for one in found if one.finding.verdict == "soft_404"}
    rows = [
        (*one.finding, _advice(one.finding), versions.get(one.id, 0) > (one.id in notices), *one[1:]) for one in found
    ]
    task.add("findings", [*BookmarkFinding._fields, "advice", "has_copy", *Reviewed._fields[1:]], rows)


@view
def last_review(task: Task, owner: str) -> None:
    """Judge by the stored pages, which are those of the last check."""
    review(task, owner)
    unseen, rows = Policy(task.web.settings).why_skipped, task.tables[0].rows
    rows[:] = [tuple("it has not been checked yet" if value == unseen else value for value in row) for row in rows]


@contextmanager
def _editing(task: Task, owner: str) -> Iterator[Editor]:
    """Give an editor, and then give the task the edit that was made, which is none if nothing changed."""
    with task.web.bookmark_editor(owner) as editor:
        before = task.web.last_bookmark_edit(owner)
        yield editor
        after = task.web.last_bookmark_edit(owner)
    task.add("edit", ["id", "description"], [after] if after and after != before else [])


def _advice(finding: BookmarkFinding) -> str:
    """Return what may be done with a bookmark unseen. A repair that is unsure is for the user to look at."""
    if finding.new_url:
        return "repair" if (finding.confidence or 0) >= MIN_CONFIDENCE else "look"
    return "delete" if finding.verdict in DEAD else "merge" if finding.verdict == "duplicate" else "keep"


def _paired(ids: list[int], values: list[_Value]) -> dict[int, _Value]:
    if len(ids) != len(values):
        raise ProgrammingError("there must be one value for each id")
    return dict(zip(ids, values, strict=True))
