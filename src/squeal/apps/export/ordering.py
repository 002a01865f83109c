"""Put a site's pages in the order in which a reader would come to them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from squeal import urls
from squeal.apps.export.articles import documents
from squeal.apps.export.selection import Selection
from squeal.relations.relation import Context


def in_reading_order(context: Context, selection: Selection) -> Selection:
    corpus, sources = context.corpus, {source.url: source for source in selection.sources}

    def among(targets: Sequence[str | None]) -> list[str]:
        rows = (corpus.find(url) for url in dict.fromkeys(targets) if url)
        return [url for row in rows if row is not None and (url := corpus.pages[row].url) in sources]

    links, following = {}, {}
    for source, document in documents(context, selection, "ordering"):
        links[source.url] = among([link[0] for link in document.links])
        following[source.url] = among([document.next_url])
    return selection._replace(sources=[sources[url] for url in reading_order(links, following)])


def reading_order(links: Mapping[str, Sequence[str]], following: Mapping[str, Sequence[str]]) -> list[str]:
    """Follow each page's link to the next. Where there is none, go on in the order of `_outline`."""
    order: dict[str, None] = {}
    for start in _outline(links):
        pending = [start]
        while pending and (url := pending.pop()) not in order:
            order[url] = None
            pending += following[url]
    return list(order)


def _outline(links: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """Yield each page before those that are reached soonest through it: a breadth-first tree, in preorder."""
    seen: set[str] = set()
    for root in sorted(links, key=lambda url: (urls.page_key(url).count("/"), urls.page_key(url), url)):
        if root in seen:
            continue
        seen.add(root)
        children, queue = {}, [root]
        for url in queue:
            children[url] = [target for target in dict.fromkeys(links[url]) if target not in seen]
            seen.update(children[url])
            queue += children[url]
        pending = [root]
        while pending:
            yield (url := pending.pop())
            pending += reversed(children[url])
