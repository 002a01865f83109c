"""The older HTML exports of Pocket and Instapaper: a heading, then a plain list of links."""

from __future__ import annotations

import re

from squeal.formats.bookmarks.collection import Collection, Folder, subfolder
from squeal.formats.bookmarks.scanning import scan, unescape

NAME = "Pocket or Instapaper HTML"

_SIGNATURE = re.compile(r"<title>\s*(?:pocket|instapaper):?\s+export|\stime_added=", re.IGNORECASE)


def recognises(text: str) -> bool:
    return bool(_SIGNATURE.search(text))


def read(text: str, collection: Collection) -> None:
    folder: Folder = ()
    for tag in scan(text):
        if tag.name == "h1":
            folder = subfolder((), unescape(tag.text))
        elif tag.name == "a":
            given = tag.attributes
            collection.add(
                unescape(given.get("href", "")),
                unescape(tag.text),
                folder,
                tags=unescape(given.get("tags", "")).split(","),
                added=given.get("time_added"),
                unread=folder == ("Unread",),
            )
    collection.is_cut_short = not re.search("</(?:body|html)", text, re.IGNORECASE)
