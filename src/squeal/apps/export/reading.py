"""Write pages for people and language models to read: as a folder of Markdown, as one file, or as JSONL of sections."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path

from squeal.apps.export.book import sort_for_reading, write_book
from squeal.apps.export.chapters import Chapters
from squeal.apps.export.destination import FOLDER, draft_beside, explaining_failure, replacing
from squeal.apps.export.folder import write_folder
from squeal.apps.export.query import QueryListener
from squeal.apps.export.selection import Selection, select_answer, select_stored
from squeal.errors import OperationalError, ProgrammingError
from squeal.formats.escaping import printable
from squeal.formats.page_files import OPENING
from squeal.relations.relation import Context


def check_destination(path: Path, extension: str) -> None:
    """Refuse a path that cannot be written, or that holds the user's own Markdown, before anything is fetched."""
    if not path.parent.is_dir():
        raise OperationalError(f"cannot write {path}: no such file or directory")
    if extension == FOLDER and path.exists() and not path.is_dir():
        raise ProgrammingError(f"cannot write {path}: it is not a folder")
    if extension == ".md" and path.is_file():
        with path.open("rb") as file:
            opening = file.read(2 * len(OPENING)).replace(b"\r\n", b"\n")
        if opening and not opening.startswith(OPENING + b"---\n"):
            raise ProgrammingError(f"cannot write {path}: it is not an earlier export; delete it or use another name")


def write_pages(
    context: Context, path: Path, extension: str, site: str | None, query: QueryListener | None
) -> dict[str, int]:
    """Write the pages of a site or a query, and return their number. If there are none, `path` is left as it is."""
    selection = select_answer(context, query) if query else select_stored(context, site)
    if extension == FOLDER:
        counts = _write_folder(selection, path)
    elif extension == ".md":
        counts = _write_book(selection, path, keeps_order=query is not None)
    else:
        counts = _write_sections(selection, path)
    if not counts["page"]:
        context.job.notice(f"{path} was not written, as there is no page to put in it")
    return counts


def _write_folder(selection: Selection, path: Path) -> dict[str, int]:
    with _making_folder(path), _chapters(selection, path / "draft", path) as chapters:
        if chapters.by_url:
            write_folder(selection, chapters, path)
    return {"page": len(chapters.by_url)}


def _write_book(selection: Selection, path: Path, keeps_order: bool) -> dict[str, int]:
    if not keeps_order:
        sort_for_reading(selection)
    with _chapters(selection, path, path) as chapters:
        if chapters.by_url:
            with replacing(path, selection.context.store.path) as file:
                write_book(chapters, file)
    return {"page": len(chapters.by_url)}


@contextmanager
def _making_folder(path: Path) -> Iterator[None]:
    """Make the folder if it is missing, and then remove it again if nothing was put in it."""
    is_new = not path.exists()
    with explaining_failure(path):
        path.mkdir(exist_ok=True)
    try:
        yield
    finally:
        if is_new:
            with suppress(OSError):
                path.rmdir()


@contextmanager
def _chapters(selection: Selection, beside: Path, shown: Path) -> Iterator[Chapters]:
    # The system's temporary folder may be in memory.
    with draft_beside(beside, shown) as draft, draft.open("x+b") as spool:
        yield Chapters(selection, spool)


def _write_sections(selection: Selection, path: Path) -> dict[str, int]:
    counts, pages = {"page": 0, "section": 0}, _section_lines(selection)
    if (first := next(pages, None)) is not None:
        with replacing(path, selection.context.store.path) as file:
            for lines in chain([first], pages):
                file.writelines(lines)
                counts["page"] += 1
                counts["section"] += len(lines)
    return counts


def _section_lines(selection: Selection) -> Iterator[list[bytes]]:
    for source, document in selection.articles():
        records = (
            {
                "url": source.url,
                "fragment": section.fragment,
                "title": document.article.title,
                "heading": section.heading,
                "path": section.path,
                "position": position,
                "text": section.text,
                "markdown": section.markdown,
            }
            for position, section in enumerate(document.article.sections, 1)
        )
        # `printable` escapes the separators, such as U+2028, at which some readers end a line.
        yield [f"{printable(json.dumps(record, ensure_ascii=False))}\n".encode() for record in records]
