import asyncio

from squeal.net.memo import Memo


def test_answers_expire_and_the_least_recently_used_go_first():
    now, worked_out = 0, []
    memo = Memo(size=2, lifetime=10, clock=lambda: now)

    async def ask(keys):
        for key in keys:
            await memo.get(key, lambda key=key: asyncio.sleep(0, worked_out.append(key)))

    asyncio.run(ask("abacab"))
    assert "".join(worked_out) == "abcb"
    now = 10
    asyncio.run(ask("bb"))
    assert "".join(worked_out) == "abcbb"


def test_a_waiter_takes_over_from_a_cancelled_task():
    async def race():
        memo = Memo(size=2, lifetime=10)
        first = asyncio.create_task(memo.get("k", lambda: asyncio.sleep(60, "first")))
        second = asyncio.create_task(memo.get("k", lambda: asyncio.sleep(0, "second")))
        third = asyncio.create_task(memo.get("k", lambda: asyncio.sleep(0, "third")))
        await asyncio.sleep(0)
        first.cancel()
        return await asyncio.gather(second, third)

    assert asyncio.run(race()) == ["second", "second"]
