"""Make a `Document` of a page of a lake, which keeps a body only if that is text, and then decoded."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from squeal.document import Document, read_stored
from squeal.document.readers import stated_type

# The columns of `page` that a document is made from.
DOCUMENT_COLUMNS = ("final_url", "contents", "headers", "is_html", "title", "lang")


def document_of(page: Mapping[str, Any]) -> Document | None:
    if (contents := page.get("contents")) is None:
        return None
    media_type = (stated_type(json.loads(page["headers"] or "{}")) or "").partition(";")[0]
    content_type = media_type and f"{media_type}; charset=utf-8"
    document = read_stored(page["final_url"], contents.encode(), content_type, "UTF-8", page["is_html"])
    document.title, document.lang = page["title"], page["lang"]  # which spares parsing the body for them
    return document
