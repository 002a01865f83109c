from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from squeal import urls
from squeal.errors import IntegrityError
from squeal.planner.signature import Access, Key
from squeal.relations.relation import Column, Context, Relation, Request, Rows
from squeal.store import strings
from squeal.store.database import Store
from squeal.store.strings import Part

BY_ID = Access((Key("url_value_id"),))

_PORTS = {"http": "80", "https": "443"}


def parts_of(text: str) -> Iterator[Part]:
    url = urls.normalize(text)
    if url is None:
        return
    scheme, host = url.partition(":")[0], urls.host(url)
    address, mark, query = url.partition("?")
    yield "scheme", scheme, 0
    if host:
        yield "host", host, 0
        if port := urls.authority(url).removeprefix(host)[1:] or _PORTS.get(scheme):
            yield "port", port, 0
    segments = address.split("/")[3:] if host else [address.partition(":")[2]]
    yield from (("path", segment, depth) for depth, segment in enumerate(reversed(segments), 1))
    if mark:
        yield "query", query, 1
    if "#" in text:
        yield "ref", text.partition("#")[2], 0


def url_from(parts: Iterable[Part]) -> str | None:
    """Return the URL that the parts spell, if they have a host. Where parts disagree, the later one holds."""
    parts = list(parts)
    named = {component: value for component, value, _ in parts}
    path = {1: ""} | {depth: value for component, value, depth in parts if component == "path"}
    if "host" not in named:
        return None
    port = f":{named['port']}" if "port" in named else ""
    scheme = named.get("scheme") or ("https" if port == ":443" else "http")
    query = f"?{named['query']}" if "query" in named else ""
    segments = "/".join(path[depth] for depth in sorted(path, reverse=True))
    return urls.normalize(f"{scheme}://{named['host']}{port}/{segments}{query}")


def adopt_inserted(store: Store, after: int) -> None:
    """Make each value id that was just given parts stand for the URL that they spell."""
    for value_id in strings.ids_given_parts(store, after):
        if not strings.is_unused(store, value_id):
            raise IntegrityError(f"parse takes new rows only under a fresh value_id(), which {value_id} is not")
        parts = strings.inserted_parts(store, value_id)
        for component, _, depth in parts:
            if component not in ("scheme", "host", "port", "path", "query", "ref") or not isinstance(depth, int):
                raise IntegrityError("a component is scheme, host, port, path, query or ref, and a depth is a number")
        if url := url_from(parts):
            strings.alias(store, value_id, url)


def _fill(context: Context, request: Request) -> Rows:
    store = context.store
    if request.access != BY_ID:
        ids = context.ids(request.values, are_urls=True)
        yield from ((ids[url], *part, url) for url in request.values for part in parts_of(url))
        return
    for value_id in request.values:
        text = strings.text_of(store, value_id) or ""
        yield from (
            (value_id, *part, urls.normalize(text))
            for part in strings.inserted_parts(store, value_id) or parts_of(text)
        )


def _stored(context: Context, _: Collection[str]) -> Rows:
    return ((value_id, *part, url) for value_id, url in strings.all_urls(context.store) for part in parts_of(url))


PARSE = Relation(
    "parse",
    "The parts of a URL. It never fetches. Rows inserted under a fresh `value_id()` make a new URL.",
    [
        Column("url_value_id", "INTEGER", "the value id of the URL's text"),
        Column("component", "TEXT", "scheme, host, port, path, query or ref"),
        Column("value", "TEXT", "that part"),
        Column("depth", "INTEGER", "of a path segment, from the right: the file name is 1. A query has 1, the rest 0"),
        Column("url", "URL", "the URL"),
    ],
    accesses=[BY_ID, Access((Key("url"),))],
    fill=_fill,
    stored=_stored,
    unbound_order=2,
    is_untraceable=True,
)
