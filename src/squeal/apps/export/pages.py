"""Write pages for people and language models to read: as a folder of Markdown, as one file, or as JSONL of sections."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import IO

from squeal.apps.export.articles import Articles
from squeal.apps.export.conversion import ConvertedPages
from squeal.apps.export.destination import FOLDER, draft_beside, explaining_failure, replacing
from squeal.apps.export.folder import write_folder
from squeal.apps.export.ordering import in_reading_order
from squeal.apps.export.sections import has_only_sections, section_lines
from squeal.apps.export.selection import Selection
from squeal.apps.export.single_file import contents_and_pages
from squeal.errors import OperationalError, ProgrammingError
from squeal.formats.page_files import is_intact_single_file, write_single_file
from squeal.relations.relation import Context


def check_destination(path: Path, extension: str) -> None:
    """Refuse a path that cannot be written, or a file that holds anything of the user's own."""
    with explaining_failure(path):
        if extension != FOLDER and not path.parent.is_dir():
            raise OperationalError(f"cannot write {path}: there is no folder {path.parent}")
        if extension == FOLDER and path.exists() and not path.is_dir():
            raise ProgrammingError(f"cannot write {path}: it is not a folder")
        if not path.is_file() or not path.stat().st_size:
            return
        with path.open("rb") as file:
            is_export = is_intact_single_file(file) if extension == ".md" else has_only_sections(file)
    if not is_export:
        raise ProgrammingError(
            f"cannot write {path}: it is not an earlier export, or it has been edited; delete it or use another name"
        )


def write_pages(context: Context, selection: Selection, path: Path, extension: str) -> dict[str, int]:
    """Write the selected pages, and return their number. If there are none, that is an error, and `path` stays."""
    write = {FOLDER: _write_folder, ".md": _write_single_file, ".jsonl": _write_sections}[extension]
    counts = write(context, selection, path)
    if not counts["page"]:
        raise OperationalError(f"{path} was not written, as there is no page to put in it")
    return counts


def _write_folder(context: Context, selection: Selection, path: Path) -> dict[str, int]:
    with _making_folder(path), _spool(path / "draft", path) as spool:
        pages = ConvertedPages(context, selection, spool)
        if pages.by_url:
            write_folder(context, selection, pages, path)
    return {"page": len(pages.by_url)}


def _write_single_file(context: Context, selection: Selection, path: Path) -> dict[str, int]:
    if not selection.is_ordered:
        selection = in_reading_order(context, selection)
    with _spool(path, path) as spool:
        pages = ConvertedPages(context, selection, spool)
        if pages.by_url:
            with _replacing_export(context, path, ".md") as file:
                write_single_file(file, contents_and_pages(pages))
    return {"page": len(pages.by_url)}


def _write_sections(context: Context, selection: Selection, path: Path) -> dict[str, int]:
    counts, articles = {"page": 0, "section": 0}, Articles(context, selection)
    pages = (section_lines(source.url, document.article) for source, document in articles)
    if (first := next(pages, None)) is None:
        articles.require_complete()
        return counts
    with _replacing_export(context, path, ".jsonl") as file:
        for lines in chain([first], pages):
            file.writelines(lines)
            counts["page"] += 1
            counts["section"] += len(lines)
        articles.require_complete()
    return counts


@contextmanager
def _replacing_export(context: Context, path: Path, extension: str) -> Iterator[IO[bytes]]:
    with replacing(path, context.store.path) as file:
        yield file
        check_destination(path, extension)  # the user may have saved it while the pages were fetched and converted


@contextmanager
def _making_folder(path: Path) -> Iterator[None]:
    """Make the folder and those above it that are missing, and remove them again if nothing was put in them."""
    missing = [folder for folder in (path, *path.parents) if not folder.exists()]
    try:
        with explaining_failure(path):
            path.mkdir(parents=True, exist_ok=True)
        yield
    finally:
        for folder in missing:
            with suppress(OSError):
                folder.rmdir()


@contextmanager
def _spool(beside: Path, shown: Path) -> Iterator[IO[bytes]]:
    # The system's temporary folder may be in memory.
    with draft_beside(beside, shown) as draft, draft.open("x+b") as spool:
        yield spool
