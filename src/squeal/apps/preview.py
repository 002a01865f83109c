"""Show a stored version of a page, with those of its style sheets and pictures that are stored too."""

from __future__ import annotations

from base64 import b64encode
from typing import NamedTuple

from squeal import urls
from squeal.apps.health import health_of
from squeal.document import Document
from squeal.document.preview import files_shown, preview
from squeal.errors import DataError
from squeal.relations.relation import Context
from squeal.store.bodies import load_document
from squeal.store.history import histories
from squeal.store.visits import stored_pages

MAX_FILES = 60  # of one page
_MAX_BYTES = 8_000_000  # of those files together
_PICTURES = {
    b"\x89PNG": "image/png",
    b"\xff\xd8": "image/jpeg",
    b"GIF8": "image/gif",
    b"RIFF": "image/webp",
    b"<svg": "image/svg+xml",
    b"<?xm": "image/svg+xml",
}


class Preview(NamedTuple):
    html: str
    is_html: bool  # otherwise it shows the document's text
    missing_files: int  # style sheets and pictures that were never asked for


def stored_document(context: Context, url: str, version: int | None = None) -> Document:
    """Return a good version of a page: the one with this number, counted from 1, or else the latest."""
    visits = histories(context.store, [url], context.job.read_time).get(url, [])
    good = [visit for visit in visits if visit.document_id and (visit.is_new_version or version is None)]
    chosen = good[-1:] if version is None else good[version - 1 : version]
    if not chosen:
        raise DataError(f"no {'such ' if good else ''}copy of {url} is stored")
    assert chosen[0].document_id
    return load_document(context.store, chosen[0].document_id)


def last_living_version(context: Context, url: str) -> int | None:
    """Return the number of the version to read, if the latest is only a site's way of saying "not found"."""
    visits = histories(context.store, [url], context.job.read_time).get(url, [])
    count = sum(bool(visit.document_id and visit.is_new_version) for visit in visits)
    with context.job.optional():
        is_dead = count > 1 and health_of(context, [url])[0].verdict == "soft_404"
    if is_dead:
        context.job.notice("the page now says only that it is not there, so this is the version before")
    return count - 1 if is_dead else None


def preview_page(context: Context, url: str, version: int | None) -> Preview:
    document = stored_document(context, url, version)
    if document.tree is None and not document.has_text:
        raise DataError(f"{url} is neither a page nor text, so it cannot be shown")
    wanted, files, room = _wanted_files(document), {}, _MAX_BYTES
    stored = stored_pages(context.store, wanted, context.job.read_time)
    for address in wanted:
        if address in stored and (document_id := stored[address][0].document_id):
            file = load_document(context.store, document_id)
            if len(file.body) <= room:
                room -= len(file.body)
                files[address] = _inlined(file)
    return Preview(preview(document, files), document.tree is not None, len(wanted) - len(stored))


def fetch_files(context: Context, url: str) -> None:
    context.fetch(_wanted_files(stored_document(context, url)))


def _wanted_files(document: Document) -> list[str]:
    return list(filter(urls.is_http, files_shown(document)))[:MAX_FILES]


def _inlined(file: Document) -> str:
    kind = next((kind for start, kind in _PICTURES.items() if file.body.startswith(start)), None)
    return f"data:{kind};base64,{b64encode(file.body).decode()}" if kind else file.contents or ""
