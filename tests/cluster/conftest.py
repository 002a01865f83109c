import pytest


@pytest.fixture
def lake(open_lake):
    return open_lake()
