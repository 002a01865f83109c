"""Send a watch's changes on, as an Atom feed or to a webhook. Both read the history, so a failure loses nothing."""

from __future__ import annotations

import json
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from squeal import urls
from squeal.apps.export.destination import replacing
from squeal.errors import Error, ProgrammingError
from squeal.formats.escaping import legal_in_xml, plain
from squeal.formats.times import iso_time
from squeal.net.replies import Reply
from squeal.relations.relation import Context
from squeal.settings import Settings
from squeal.store import watches
from squeal.store.watches import StoredChange, StoredWatch
from squeal.wording import counted, some_of

# These were chosen by judgement.
_FEED_ENTRIES = 200
_CHANGES_PER_CALL = 100
_TITLE_LENGTH = 200  # characters
_TITLES_IN_TEXT = 5


def check_webhook(url: str, settings: Settings) -> None:
    """Refuse a webhook that cannot be called. The message never quotes its URL, which is a secret."""
    if "://" not in url or not urls.normalize_http(url):
        raise ProgrammingError("the webhook must be a URL that starts with https:// or http://")
    if not settings.uses_network:
        raise ProgrammingError("a webhook needs the network, so it cannot be called offline")


def call_webhook(context: Context, name: str, url: str) -> None:
    """Post the undelivered changes, oldest first. Those that are not accepted wait for the next run."""
    job, store, watch = context.job, context.store, _watch(context, name)
    while changes := watches.undelivered_changes(store, name, _CHANGES_PER_CALL):
        reply = _post(context, url, _payload(watch, changes, job.partial_reasons))
        if reply.verdict != "ok" or reply.status not in range(200, 300):
            why = reply.error or f"HTTP {reply.status}, a redirect, which is not followed"
            why = why.replace(urls.host(urls.normalize(url) or "") or url, "its host")
            waiting = counted(watches.count_undelivered(store, name), "change")
            job.mark_partial(f"the webhook failed ({why}); the next run sends {waiting} again")
            return
        watches.mark_delivered(store, changes)


def _post(context: Context, url: str, payload: object) -> Reply:
    """Make one request. The user wrote the address, so it may be private; robots.txt is not about such calls."""
    network = context.pages.network(context.job)
    return network.run(
        context.job,
        lambda: network.client.get(
            url,
            may_be_private=lambda host: True,
            headers={"Content-Type": "application/json", "Accept": "*/*"},
            obey_robots=False,
            first_bytes=1,
            retry=False,
            method="POST",
            body=json.dumps(payload).encode(),
        ),
    )


def _payload(watch: StoredWatch, changes: Sequence[StoredChange], failures: list[str]) -> dict[str, Any]:
    text = f"{watch.name}: {some_of([_title(change) for change in changes], _TITLES_IN_TEXT)}"
    return {
        "watch": watch.name,
        # Chat services show this field, and would obey a page's <!channel> or @all.
        "text": text.translate(str.maketrans("<>@", "‹›＠")),
        "changes": [
            change._asdict() | {"id": _id(watch, change), "seen_at": iso_time(change.seen_at)} for change in changes
        ],
        "failures": failures,
    }


def write_feed(context: Context, name: str, path: Path) -> None:
    job, store = context.job, context.store
    feed = _atom(_watch(context, name), watches.latest_changes(store, name, _FEED_ENTRIES), job.partial_reasons)
    try:
        with replacing(path, store.path) as file:
            file.write(feed)
    except Error as error:  # the changes are recorded by now, so they must still be shown
        job.mark_partial(f"{error}; the next run writes the feed again")


def _atom(watch: StoredWatch, changes: Sequence[StoredChange], failures: list[str]) -> bytes:
    """Return a feed as in RFC 4287. It leaves out the query, which may hold a key, because feeds get published."""
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    updated = changes[0].seen_at if changes else watch.created_at
    _add(feed, id=uuid.UUID(watch.uuid).urn, title=f"Squeal watch {watch.name}", updated=iso_time(updated))
    _add(SubElement(feed, "author"), name="Squeal")
    if failures:
        _add(feed, subtitle="The last run had failures; squeal watch --list shows them.")
    for change in changes:
        entry = SubElement(feed, "entry")
        _add(entry, id=_id(watch, change), title=_title(change), updated=iso_time(change.seen_at))
        _add(entry, content="\n".join(_lines(change)))
        SubElement(entry, "category", term=change.change)
        if link := _link(change):
            SubElement(entry, "link", href=link)
    indent(feed)
    written: bytes = tostring(feed, encoding="utf-8", xml_declaration=True)
    return written + b"\n"


def _add(parent: Element, **texts: str) -> None:
    """Add elements of plain text, which is Atom's default type."""
    for tag, text in texts.items():
        SubElement(parent, tag).text = legal_in_xml(text)


def _watch(context: Context, name: str) -> StoredWatch:
    watch = watches.load(context.store, name)
    assert watch
    return watch


def _id(watch: StoredWatch, change: StoredChange) -> str:
    return uuid.uuid5(uuid.UUID(watch.uuid), str(change.id)).urn


def _title(change: StoredChange) -> str:
    title = " ".join(f"{change.change}: {', '.join(map(plain, change.key.values()))}".split())
    return title if len(title) <= _TITLE_LENGTH else title[: _TITLE_LENGTH - 1] + "…"


def _lines(change: StoredChange) -> list[str]:
    row = change.new or change.old or {}
    old = change.old or row
    return [
        f"{column}: {plain(value)}" + f" (was {plain(old[column]) or 'empty'})" * (old[column] != value)
        for column, value in row.items()
    ]


def _link(change: StoredChange) -> str | None:
    """Return the first Web address among the row's values, those of the key first."""
    for value in (change.key | (change.new or change.old or {})).values():
        if isinstance(value, str) and value.startswith(("http://", "https://")) and " " not in value:
            return urls.normalize(value, keep_route=True)
    return None
