"""The Page screen: what the store knows of one page."""

from __future__ import annotations

from squeal.apps.preview import Preview
from squeal.connection import Connection
from squeal.connection.operation import operation_of
from squeal.tasks.route import call
from squeal.tasks.task import Task
from squeal.ui.adapters import add_query, fetching_view, view
from squeal.ui.picture import Neighbour, Node, nodes
from squeal.urls import web_url

_PAGE = """
    MSELECT url, title, coalesce(final_url, url) AS final_url, status, verdict, error, content_type, bytes, lang,
        noindex, needs_javascript, fetched_at, checked_at
    FROM page WHERE url = :url"""
_LINKS_IN = """
    MSELECT l.source_url, p.title, l.anchor, l.heading, l.region, nullif(l.dest_url, :landing) AS redirected_from
    FROM link l JOIN page p ON p.url = l.source_url
    WHERE l.dest_url IN (SELECT url FROM page WHERE final_url = :landing UNION SELECT :landing)
        AND l.source_url <> :landing AND NOT is_probe(l.source_url)
    ORDER BY l.region <> 'main', l.source_url, l.position"""
_LINKS_OUT = """
    MSELECT l.dest_url, l.anchor, p.verdict, l.heading, l.region
    FROM link l LEFT JOIN page p ON p.url = l.dest_url WHERE l.source_url = :url ORDER BY l.position"""
_VERSIONS = """
    MSELECT row_number() OVER (ORDER BY fetched_at) AS version, fetched_at, title, md5
    FROM page_version WHERE url = :url ORDER BY fetched_at DESC"""
_CHANGES = """
    MSELECT changed_at, field, old AS before, new AS after FROM page_change WHERE url = :url ORDER BY changed_at DESC"""


def address(url: str) -> str:
    return web_url(url, keep_route=True)


@fetching_view
def fetch(task: Task, url: str) -> None:
    task.web.run("SELECT url, verdict, error FROM page WHERE url = ?", task, [url.strip()])


@fetching_view
def fetch_files(task: Task, url: str) -> None:
    task.web.fetch_files(url, listener=task)


@view
def page(task: Task, url: str) -> None:
    add_query(task, "page", _PAGE, url=address(url))


@view
def page_links(task: Task, url: str) -> None:
    page(task, url)
    landing = next((final_url for _, _, final_url, *_ in task.tables[0].rows), address(url))
    add_query(task, "links_in", _LINKS_IN, landing=landing)
    sources = [Neighbour(url, title, "ok", region) for url, title, _, _, region, _ in task.tables[-1].rows]
    add_query(task, "links_out", _LINKS_OUT, url=address(url))
    targets = [Neighbour(url, anchor, verdict, region) for url, anchor, verdict, _, region in task.tables[-1].rows]
    task.add("sources", Node._fields, nodes(landing, sources))
    task.add("targets", Node._fields, nodes(landing, targets))


@view
def page_outline(task: Task, url: str) -> None:
    add_query(task, "outline", "MSELECT level, text FROM header WHERE url = :url ORDER BY ord", url=address(url))


@view
def page_similar(task: Task, url: str) -> None:
    call(operation_of(Connection.similar), task, urls=url)


@view
def page_versions(task: Task, url: str) -> None:
    add_query(task, "versions", _VERSIONS, url=address(url))
    add_query(task, "changes", _CHANGES, url=address(url))


@view
def page_diff(task: Task, url: str, since: str, until: str, source: bool = False) -> None:
    found = task.web.diff(url, since, until, source=source, listener=task)
    task.add("lines", ["line"], [(line,) for line in found.lines[2:]])
    links = [*(("added", link) for link in found.links_added), *(("removed", link) for link in found.links_removed)]
    task.add("links", ["change", "url"], links)


@view
def preview(task: Task, url: str, version: int | None = None, living: bool = False) -> None:
    task.add("preview", Preview._fields, [task.web.preview(url, version, living=living, listener=task)])
