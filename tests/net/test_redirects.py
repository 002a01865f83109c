import asyncio

import pytest

from squeal.net.redirects import follow
from squeal.net.replies import Reply


@pytest.mark.parametrize(
    ("targets", "options", "asked", "error"),
    [
        ({}, {}, "a", None),
        ({"a": "b", "b": "c"}, {"limit": 2}, "abc", None),
        ({"a": "b", "b": "c", "c": "d"}, {"limit": 2}, "abc", "more than 2 redirects"),
        ({"a": "b", "b": "a"}, {"limit": 3}, "abab", "more than 3 redirects"),
        ({"a": "b", "b": "a"}, {"loop_key": str}, "ab", "redirect loop"),
    ],
)
def test_following_ends_at_a_page_a_loop_or_the_limit(targets, options, asked, error):
    requests = []

    async def request(url):
        requests.append(url)
        return Reply(url, "ok", 302 if url in targets else 200, location=targets.get(url))

    last, chain = asyncio.run(follow("a", request, **options))
    assert ("".join(requests), last.url, chain.error) == (asked, asked[-1], error)
    assert chain.hops == [(url, 302, targets[url]) for url in asked if url in targets]
