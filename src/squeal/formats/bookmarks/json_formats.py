"""Read the bookmark formats that are JSON: Chrome's, Firefox's backups, Pinboard's and Squeal's own."""

from __future__ import annotations

import json
from typing import Any

from squeal.document.files import Unreadable
from squeal.formats.bookmarks.collection import TOP, Collection, Folder, is_yes, names, records, subrecord
from squeal.formats.bookmarks.firefox import ROOT_NAMES, TOOLBAR
from squeal.store.bookmarks import FOLDER, SEPARATOR
from squeal.wording import snake_case

_CHROME_ROOTS = ("bookmark_bar", "other", "synced")  # in the order that Chrome shows them
_FIREFOX_FOLDER = "text/x-moz-place-container"
_FIREFOX_SEPARATOR = "text/x-moz-place-separator"


def read_json(text: str, collection: Collection) -> None:
    try:
        data = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise Unreadable(f"it is not valid JSON: {error.msg}", error.lineno) from None
    except ValueError:
        raise Unreadable("it holds a number that is too long") from None
    if isinstance(data, dict) and isinstance(data.get("roots"), dict):
        collection.format = "Chrome JSON"
        _read_chrome(data["roots"], collection)
    elif isinstance(data, dict) and data.get("type") == _FIREFOX_FOLDER:
        collection.format = "Firefox backup"
        _read_firefox_folder(data, TOP, collection)
    elif isinstance(data, list) and (not data or any("href" in post for post in records(data))):
        collection.format = "Pinboard JSON"
        _read_pinboard(data, collection)
    elif isinstance(data, list) and any("url" in record for record in records(data)):
        collection.format = "Squeal JSON"
        _read_squeal(data, collection)
    else:
        raise Unreadable("it is JSON, but not the bookmarks of Chrome, Firefox, Pinboard or Squeal")


def _read_chrome(roots: dict[str, Any], collection: Collection) -> None:
    roots = roots | subrecord(roots, "custom_root")  # Opera's
    for key in dict.fromkeys([*_CHROME_ROOTS, *sorted(roots)]):
        if "children" in (root := subrecord(roots, key)):
            if key == "trash":
                collection.skipped.update(["in the browser's trash"] * _count_chrome_entries(root))
            else:
                _read_chrome_folder(root, TOP.child(root.get("name"), key == "bookmark_bar"), collection)


def _read_chrome_folder(parent: dict[str, Any], folder: Folder, collection: Collection) -> None:
    for node in records(parent.get("children")):
        note = subrecord(node, "meta_info").get("Description")  # Vivaldi's
        if node.get("type") == "folder" or "children" in node:
            inner = collection.add_folder(folder.child(node.get("name")), note=note, added=node.get("date_added"))
            _read_chrome_folder(node, inner, collection)
        else:
            collection.add(node.get("url"), node.get("name"), folder, note=note, added=node.get("date_added"))


def _count_chrome_entries(node: dict[str, Any]) -> int:
    return sum(map(_count_chrome_entries, records(node.get("children")))) + ("url" in node)


def _read_firefox_folder(parent: dict[str, Any], folder: Folder, collection: Collection) -> None:
    for node in records(parent.get("children")):
        annotations = {str(anno.get("name")): anno.get("value") for anno in records(node.get("annos"))}
        title, note, added = node.get("title"), annotations.get("bookmarkProperties/description"), node.get("dateAdded")
        if node.get("type") == _FIREFOX_FOLDER:
            if node.get("root") != "tagsFolder":  # old backups list each tagged page again there
                is_toolbar = node.get("root") == "toolbarFolder" or node.get("guid") == TOOLBAR
                name = title if folder.path else ROOT_NAMES.get(str(title), title)
                inner = folder.child(name, is_toolbar)
                if name == title and "root" not in node:  # Firefox's own are there even if empty
                    collection.add_folder(inner, note=note, added=added)
                _read_firefox_folder(node, inner, collection)
        elif node.get("type") == _FIREFOX_SEPARATOR:
            collection.add_separator(folder)
        else:
            collection.add(
                node.get("uri"),
                title,
                folder,
                tags=names(node.get("tags"), ","),
                note=note,
                added=added,
                keyword=node.get("keyword"),
                attributes={"icon_uri": node.get("iconUri") or node.get("iconuri")},
            )


def _read_pinboard(data: list[Any], collection: Collection) -> None:
    for post in records(data):
        collection.add(
            post.get("href"),
            post.get("description") or None,  # false, when there is none
            tags=names(post.get("tags"), None),
            note=post.get("extended") or None,
            added=post.get("time"),
            private=not is_yes(post.get("shared", "yes")),
            unread=is_yes(post.get("toread")),
        )


def _read_squeal(data: list[Any], collection: Collection) -> None:
    for record in records(data):
        for entry in (*records(record.get("before")), record | {"kind": None}, *records(record.get("after"))):
            _read_squeal_entry(entry, collection)


def _read_squeal_entry(record: dict[str, Any], collection: Collection) -> None:
    flags = [snake_case(str(flag)) for flag in names(record.get("flags"), ",")]
    folder = Folder.at(names(record.get("folder"), "/"))._replace(on_toolbar="toolbar" in flags)
    note, added, attributes = record.get("note"), record.get("added_at"), subrecord(record, "attributes")
    if record.get("kind") == SEPARATOR:
        collection.add_separator(folder)
    elif record.get("kind") == FOLDER and folder.path:
        collection.add_folder(folder, note=note, added=added, attributes=attributes)
    else:
        collection.add(
            record.get("url"),
            record.get("title"),
            folder,
            tags=names(record.get("tags"), ","),
            note=note,
            added=added,
            keyword=record.get("keyword"),
            private="private" in flags,
            unread="unread" in flags,
            attributes=attributes,
        )
