import asyncio

from squeal.tasks.runner import Lane, Runner
from squeal.tasks.task import Task


def test_kept_answers_share_one_budget(web, monkeypatch):
    monkeypatch.setattr("squeal.tasks.runner.MAX_CHARACTERS", 100)

    async def kept(sizes):
        runner = Runner(web.settings, 60, "mcp")
        tasks = [Task(lambda task, size=size: task.add("rows", ["a"], [("x" * size,)])) for size in sizes]
        for number, task in enumerate(tasks):
            runner.start(task, Lane.OFFLINE if number % 2 else Lane.SESSION)
            await runner.wait(task, 60)
        await runner.close()
        return [task.characters for task in tasks if runner.find(task.id)]

    assert asyncio.run(kept([5, 41, 42, 43, 0])) == [5, 42, 43, 0]
