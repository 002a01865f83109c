"""XBEL, as floccus and KDE write it. It has no tags, keywords or flags, so ours go into an `info` element."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NoReturn
from xml.etree.ElementTree import Element, SubElement, TreeBuilder, indent, tostring
from xml.parsers import expat

from squeal.formats.bookmarks.collection import Collection, Folder, is_yes, subfolder
from squeal.formats.bookmarks.dates import iso_time
from squeal.formats.bookmarks.tree import Branch, tree_of
from squeal.formats.tables.grid import Unreadable
from squeal.store.bookmarks import Bookmark

NAME = "XBEL"

_OURS = "info/metadata[@owner='squeal']"
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read(text: str, collection: Collection) -> None:
    def walk(parent: Element, folder: Folder, toolbar: bool) -> None:
        for node in parent:
            if node.tag == "folder":
                is_toolbar = toolbar if folder else is_yes(node.get("toolbar"))
                walk(node, subfolder(folder, node.findtext("title")), is_toolbar)
            elif node.tag == "bookmark":
                flags = [flag.text for flag in node.iterfind(f"{_OURS}/flag")]
                collection.add(
                    node.get("href"),
                    node.findtext("title"),
                    folder,
                    tags=[tag.text for tag in node.iterfind(f"{_OURS}/tag")],
                    note=node.findtext("desc"),
                    added=node.get("added") or node.findtext("info/metadata/time_added"),
                    keyword=node.findtext(f"{_OURS}/keyword"),
                    private="private" in flags,
                    toolbar=toolbar,
                    unread="unread" in flags,
                )
            elif node.tag == "alias":
                collection.skipped["an alias of another entry"] += 1

    walk(_parse(text), (), False)


def _parse(text: str) -> Element:
    def refuse_entity(*_: object) -> NoReturn:
        raise Unreadable("it declares XML entities, which can expand without limit", parser.CurrentLineNumber)

    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.EntityDeclHandler = refuse_entity
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        line = error.lineno + text.count("\n", 0, len(text) - len(text.lstrip()))
        raise Unreadable(f"it is not valid XML: {expat.ErrorString(error.code)}", line) from None
    return builder.close()


def write(bookmarks: Iterable[Bookmark]) -> str:
    """Floccus needs this very declaration, whole numbers as ids, and the comment that gives the highest."""
    root, ids = Element("xbel", version="1.0"), count(1)
    _fill(root, tree_of(bookmarks), ids)
    indent(root)
    body = _NOT_IN_XML.sub("\ufffd", tostring(root, encoding="unicode", short_empty_elements=False))
    start, _, rest = body.partition(">")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{start}>\n<!--- highestId :{next(ids) - 1}: -->{rest}\n'


def _fill(parent: Element, branch: Branch, ids: Iterator[int]) -> None:
    for item in branch.items:
        if isinstance(item, Branch):
            folder = SubElement(parent, "folder", {"toolbar": "yes"} if item.is_toolbar else {}, id=str(next(ids)))
            SubElement(folder, "title").text = item.name
            _fill(folder, item, ids)
        else:
            _describe(SubElement(parent, "bookmark", href=item.address, id=str(next(ids))), item)


def _describe(node: Element, bookmark: Bookmark) -> None:
    if bookmark.added_at:
        node.set("added", iso_time(bookmark.added_at))
    SubElement(node, "title").text = bookmark.title
    ours = [("tag", tag) for tag in bookmark.tags] + [("flag", flag) for flag in bookmark.flags if flag != "toolbar"]
    ours += [("keyword", bookmark.keyword)] if bookmark.keyword else []
    if ours:
        metadata = SubElement(SubElement(node, "info"), "metadata", owner="squeal")
        for name, value in ours:
            SubElement(metadata, name).text = value
    if bookmark.note:
        SubElement(node, "desc").text = bookmark.note
