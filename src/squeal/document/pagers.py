"""Find the link to the next page of a list."""

from __future__ import annotations

from squeal import urls
from squeal.document.decoding import Tree
from squeal.document.references import Resolver


def next_url(tree: Tree, url: str, resolver: Resolver) -> str | None:
    for link in tree.iter_elements(("a", "link")):
        if "next" in f"{link.attr('rel')} {link.text}".lower().split():
            target, _ = resolver.resolve(link.attr("href") or "")
            if target != url and urls.is_http(target):
                return target
    return None
