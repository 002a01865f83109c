"""Read the bookmark formats that are JSON: Chrome's, Firefox's backups, Pinboard's and Squeal's own."""

from __future__ import annotations

import json
from typing import Any

from squeal.document.files import Unreadable
from squeal.formats.bookmarks.collection import TOP, Collection, Folder, is_yes, names, records, subrecord
from squeal.formats.bookmarks.firefox import ROOT_NAMES, TOOLBAR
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
        if node.get("type") == "folder" or "children" in node:
            _read_chrome_folder(node, folder.child(node.get("name")), collection)
        else:
            note = subrecord(node, "meta_info").get("Description")  # Vivaldi's
            collection.add(node.get("url"), node.get("name"), folder, note=note, added=node.get("date_added"))


def _count_chrome_entries(node: dict[str, Any]) -> int:
    return sum(map(_count_chrome_entries, records(node.get("children")))) + ("url" in node)


def _read_firefox_folder(parent: dict[str, Any], folder: Folder, collection: Collection) -> None:
    for node in records(parent.get("children")):
        title = node.get("title")
        if node.get("type") == _FIREFOX_FOLDER:
            if node.get("root") != "tagsFolder":  # old backups list each tagged page again there
                is_toolbar = node.get("root") == "toolbarFolder" or node.get("guid") == TOOLBAR
                name = title if folder.path else ROOT_NAMES.get(str(title), title)
                _read_firefox_folder(node, folder.child(name, is_toolbar), collection)
        elif node.get("type") != _FIREFOX_SEPARATOR:
            annotations = {str(anno.get("name")): anno.get("value") for anno in records(node.get("annos"))}
            collection.add(
                node.get("uri"),
                title,
                folder,
                tags=names(node.get("tags"), ","),
                note=annotations.get("bookmarkProperties/description"),
                added=node.get("dateAdded"),
                keyword=node.get("keyword"),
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
        flags = [snake_case(str(flag)) for flag in names(record.get("flags"), ",")]
        collection.add(
            record.get("url"),
            record.get("title"),
            Folder.at(names(record.get("folder"), "/"))._replace(on_toolbar="toolbar" in flags),
            tags=names(record.get("tags"), ","),
            note=record.get("note"),
            added=record.get("added_at"),
            keyword=record.get("keyword"),
            private="private" in flags,
            unread="unread" in flags,
        )
