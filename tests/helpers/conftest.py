import pytest

from tests.helpers.harness import Bench


@pytest.fixture
def bench(server, tmp_path):
    running = Bench(server, tmp_path / "web.db")
    yield running
    running.close()
