"""Which page a typed address means, when it ends in a route such as `#/guide`."""

from __future__ import annotations

from squeal import urls
from squeal.pages.policy import Policy
from squeal.store import strings
from squeal.store.database import Store


def page_address(store: Store, policy: Policy, typed: str) -> str | None:
    """Normalise an address. Its route stays if it will be rendered, or if the store knows it from a rendered page."""
    url = urls.normalize(typed)
    if url is None or "#" not in typed or (routed := urls.normalize(typed, keep_route=True) or url) == url:
        return url
    return routed if policy.render_mode(url) != "never" or strings.known_ids(store, [routed], are_urls=True) else url
