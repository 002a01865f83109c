import asyncio

import pytest

from squeal.net import retries
from tests.net.harness import Fetcher


@pytest.fixture(autouse=True)
def _short_back_off(monkeypatch):
    monkeypatch.setattr(retries, "_BACK_OFF", (0.01, 0.02))


@pytest.fixture
def fetcher():
    """Makes Fetchers on one event loop, and fails the test if anything goes unhandled there."""
    made, unhandled = [], []
    with asyncio.Runner() as runner:
        runner.get_loop().set_exception_handler(lambda loop, context: unhandled.append(context))

        def make(**options):
            made.append(Fetcher(runner, **options))
            return made[-1]

        yield make
        for each in made:
            runner.run(each.client.close())
    assert not unhandled
