import random
from datetime import UTC, datetime

import pytest

from squeal.pages.content import read_content
from squeal.store.database import Store
from squeal.store.writer import Visit, Writer


@pytest.fixture
def put(tmp_path):
    """Writes {url: HTML} into the test's store, as seen on a day of January 2020."""
    store = Store(tmp_path / "web.db")

    def write(pages, day=1):
        at = int(datetime(2020, 1, day, 12, tzinfo=UTC).timestamp()) * 1_000_000
        contents = {url: read_content(url, html.encode(), "text/html", None) for url, html in pages.items()}
        Writer(store).write([Visit(url, url, at, "ok", 200, content=content) for url, content in contents.items()])

    yield write
    store.close()


@pytest.fixture
def put_graph(put):
    def write(graph, day=1):
        put({url: "".join(f'<a href="{dest}">link</a>' for dest in dests) for url, dests in graph.items()}, day)

    return write


@pytest.fixture
def words():
    chance = random.Random(1)
    return lambda count: " ".join("".join(chance.choices("abcdefghij", k=7)) for _ in range(count))
