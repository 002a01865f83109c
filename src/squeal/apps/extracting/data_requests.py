"""Find the data behind a rendered list whose pager cannot be followed."""

from __future__ import annotations

from squeal.document import Document, read_response
from squeal.document.pagers.scripted import SCRIPTED, why_not_followed
from squeal.document.plain import JsonDocument
from squeal.relations.relation import Context
from squeal.store.renderings import requests_of
from squeal.store.visits import Page


def list_behind_buttons(context: Context, page: Page, document: Document) -> str | None:
    """Return the URL of the largest list in JSON that the page loaded, if only buttons lead to its next page."""
    sizes = {}
    for request in requests_of(context.store, page.document_id):
        if request.body and request.method == "GET" and request.status == 200:
            data = read_response(request.url, request.body, request.content_type)
            if isinstance(data, JsonDocument) and data.listing():
                sizes[request.url] = len(request.body)
    if not sizes or document.tree is None or document.next_url or why_not_followed(document.tree) != SCRIPTED:
        return None
    return max(sizes, key=sizes.__getitem__)
