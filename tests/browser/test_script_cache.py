import asyncio

from squeal.browser.cache import ScriptCache
from squeal.net.replies import Reply


def requested(cache, keys, **headers):
    made = []

    async def get(key):
        async def request():
            made.append(key)
            return Reply(key, "ok", 200, headers, b"x" * 10_000), True

        await cache.get(key, request)

    for key in keys:
        asyncio.run(get(key))
    return "".join(made)


def test_the_least_recently_used_makes_room():
    assert requested(ScriptCache(max_bytes=25_000), "abacab") == "abcb"


def test_a_later_command_keeps_to_max_age():
    now = 0
    cache = ScriptCache(clock=lambda: now)
    headers = {"cache-control": "public, max-age=100", "age": "40"}
    assert requested(cache, "a", **headers) == "a"
    now = 59
    cache.forget_stale()
    assert requested(cache, "a", **headers) == ""
    now = 61
    assert requested(cache, "a", **headers) == ""
    cache.forget_stale()
    assert requested(cache, "a", **headers) == "a"


def test_what_varies_by_cookie_is_not_kept():
    assert requested(ScriptCache(), "aa", vary="Accept-Encoding, Cookie") == "aa"
