"""Write pages as a folder of Markdown files, or bring such a folder up to date.

Each file's stamp says whether an export wrote it and whether it has been changed since. So there is no list of files
that an interruption could leave out of step.
"""

from __future__ import annotations

import os
import posixpath
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from squeal.apps.export.conversion import ConvertedPages, ExportedPage
from squeal.apps.export.destination import draft_beside
from squeal.apps.export.folder_plan import Folder, plan_update
from squeal.apps.export.selection import Selection
from squeal.formats.escaping import printable
from squeal.formats.page_files import OPENING, Stamp, read_stamp, stamped_file
from squeal.formats.page_names import folder_test
from squeal.relations.relation import Context
from squeal.store.exports import gone_pages, landing_urls
from squeal.wording import counted, some_of


def write_folder(context: Context, selection: Selection, pages: ConvertedPages, root: Path) -> None:
    """Write a file for each page, and remove those of pages that are gone."""
    job, store = context.job, context.store
    folder = _survey(root, folder_test([*landing_urls(store), *pages.by_url]))
    gone = gone_pages(store, job.read_time, [stamp.url for stamp in folder.files.values() if stamp])
    names, removable, stale = plan_update(
        folder, list(pages.by_url), digest=selection.digest, root=selection.root, gone=gone, landing=pages.landing
    )

    def address(source: ExportedPage, target: ExportedPage, place: str | None) -> str:
        path = posixpath.relpath(f"/{names[target.url]}", posixpath.dirname(f"/{names[source.url]}"))
        return quote(path) if place is None else f"{'' if target is source else quote(path)}#{quote(place)}"

    edited = []
    with draft_beside(root / "draft", root) as draft:
        for page, markdown in pages.texts(address, lambda page, place: place):
            if _is_users(root, name := names[page.url]):
                edited.append(name)
            else:
                _write(root / name, stamped_file(name, selection.digest, page.fields, markdown), draft)
    removed = [name for name in removable if not _is_users(root, name)]
    for name in removed:
        _remove(root, name)
    for paths, outcome in (
        (edited, "not updated, to keep your edits; delete a file to have it written again"),
        (removed, "removed, as the site says that the page is gone"),
        (stale, "kept from an earlier export, though this one has no such page; delete what you do not want"),
    ):
        if paths:
            job.notice(printable(f"{counted(len(paths), 'file')} ({some_of(paths, 3)}) {outcome}"))


def _survey(root: Path, may_hold_pages: Callable[[str], bool]) -> Folder:
    """List `root` and those of its folders that may hold pages. A symbolic link counts as the user's file."""
    files: dict[str, Stamp | None] = {}
    subfolders, pending = [], [""]
    while pending:
        with os.scandir(root / (folder := pending.pop())) as entries:
            for entry in (entry for entry in entries if not entry.name.startswith(".")):  # no page's name is hidden
                path = posixpath.join(folder, entry.name)
                if entry.is_dir(follow_symlinks=False) and os.access(entry, os.R_OK):
                    subfolders.append(path)
                    if may_hold_pages(entry.name):  # `root` may be as large as a home folder
                        pending.append(path)
                else:
                    files[path] = _stamp_of(root, path)
    return Folder(files, subfolders)


def _is_users(root: Path, path: str) -> bool:
    """Tell whether the user wrote or edited a file. This is asked just before each change, as an export takes time."""
    return os.path.lexists(root / path) and not ((stamp := _stamp_of(root, path)) and stamp.is_intact)


def _stamp_of(root: Path, path: str) -> Stamp | None:
    if not path.endswith(".md") or (root / path).is_symlink() or not (root / path).is_file():
        return None
    with suppress(PermissionError), (root / path).open("rb") as file:
        if (opening := file.read(2 * len(OPENING))).replace(b"\r\n", b"\n").startswith(OPENING):
            return read_stamp(path, opening + file.read())
    return None


def _write(target: Path, contents: bytes, draft: Path) -> None:
    if target.exists() and target.read_bytes() == contents:
        return  # its time stays, so tools that watch the folder see only real changes
    target.parent.mkdir(parents=True, exist_ok=True)
    draft.write_bytes(contents)
    draft.replace(target)


def _remove(root: Path, path: str) -> None:
    (root / path).unlink(missing_ok=True)
    with suppress(OSError):  # the folder holds something else
        for folder in Path(path).parents[:-1]:
            (root / folder).rmdir()
