"""Write pages as a folder of Markdown files, or bring such a folder up to date.

Each file's stamp says whether an export wrote it and whether it has been changed since. So there is no list of files
that an interruption could leave out of step.
"""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from squeal.apps.export.chapters import Chapter, Chapters
from squeal.apps.export.destination import draft_beside
from squeal.apps.export.selection import Selection
from squeal.formats.escaping import printable
from squeal.formats.page_files import OPENING, Stamp, read_stamp, stamped_file
from squeal.formats.page_names import file_names
from squeal.wording import counted, some_of


def write_folder(selection: Selection, chapters: Chapters, root: Path) -> None:
    """Write a file for each chapter, and remove those that an export of the same selection wrote and now lacks."""
    stamps, folders = _survey(root)
    outdated = {path for path, stamp in stamps.items() if stamp and _may_go(stamp, selection)}
    owners = {path: stamp.url if stamp else None for path, stamp in stamps.items()}
    names = file_names(list(chapters.by_url), owners, folders, spare=outdated)

    def address(source: Chapter, target: Chapter, place: str | None) -> str:
        path = posixpath.relpath(f"/{names[target.url]}", posixpath.dirname(f"/{names[source.url]}"))
        return quote(path) if place is None else f"{'' if target is source else quote(path)}#{quote(place)}"

    edited = []
    with draft_beside(root / "draft", root) as draft:
        for chapter, markdown in chapters.texts(address, lambda chapter, place: place):
            name = names[chapter.url]
            if (stamp := stamps.get(name)) and not stamp.is_intact:
                edited.append(name)
            else:
                _write(root / name, stamped_file(name, selection.digest, chapter.fields, markdown), draft)
    job = selection.context.job
    if edited:
        job.notice(f"{_listed(edited)} not updated, to keep your edits; delete a file to have it written again")
    if removed := sorted(outdated.difference(names.values())):
        _remove(root, removed)
        job.notice(f"{_listed(removed)} removed, as the export has no such page now")


def _may_go(stamp: Stamp, selection: Selection) -> bool:
    """Tell whether a file may be removed if its page gets no file or another. A page that only failed may be back."""
    has_failed = stamp.url in selection.left_out and stamp.url not in selection.gone
    return stamp.is_intact and stamp.selection == selection.digest and not (has_failed or selection.is_partial)


def _survey(root: Path) -> tuple[dict[str, Stamp | None], list[str]]:
    """Return the files below `root` with their stamps, and the folders. A symbolic link counts as the user's file."""
    files: dict[str, Stamp | None] = {}
    folders, pending = [], [""]
    while pending:
        with os.scandir(root / (folder := pending.pop())) as entries:
            for entry in (entry for entry in entries if not entry.name.startswith(".")):  # no page's name is hidden
                path = posixpath.join(folder, entry.name)
                if entry.is_dir(follow_symlinks=False) and os.access(entry, os.R_OK):
                    folders.append(path)
                    pending.append(path)
                else:
                    is_markdown = path.endswith(".md") and entry.is_file(follow_symlinks=False)
                    files[path] = _stamp_of(root, path) if is_markdown else None
    return files, folders


def _stamp_of(root: Path, path: str) -> Stamp | None:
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


def _remove(root: Path, paths: Iterable[str]) -> None:
    for path in paths:
        (root / path).unlink(missing_ok=True)
        with suppress(OSError):  # the folder holds something else
            for folder in Path(path).parents[:-1]:
                (root / folder).rmdir()


def _listed(paths: list[str]) -> str:
    return printable(f"{counted(len(paths), 'file')} ({some_of(paths, 3)})")
