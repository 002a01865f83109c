import pytest

from squeal.store import history
from squeal.store.database import Store
from squeal.store.visits import NOW
from squeal.store.writer import Visit, Writer

A, B = "http://a.test/", "http://b.test/"
DAY = 86_400_000_000


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "history.db")
    Writer(store).write(
        [
            Visit(B, A, DAY, "ok", 200, hops=[(B, 301, A)]),
            Visit(A, A, 2 * DAY, "ok", 200, headers={"etag": "x"}),
            Visit(A, A, 3 * DAY, "error", 503, "503"),
            Visit(A, A, 4 * DAY, "error", None, "connection refused"),
            Visit(A, A, 6 * DAY, "error", None, "connection refused"),
        ]
    )
    yield store
    store.close()


def test_a_history_has_the_visits_that_had_begun(store):
    found = history.histories(store, [A, B, "http://c.test/"], 3 * DAY)
    assert list(found) == [B, A]
    assert [(visit.status, visit.headers) for visit in found[A]] == [(200, {"etag": "x"}), (503, {})]
    assert (found[B][0].final_url, found[B][0].hops) == (A, [[B, 301, A]])
    assert sorted(history.visited_urls(store).values()) == [A, B]


def test_all_visits_can_be_limited(store):
    assert [visit.status for visit in history.all_visits(store, 2 * DAY, NOW, False)] == [200, 503, None]
    assert [visit.status for visit in history.all_visits(store, 0, 3 * DAY, True)] == [200, 200]  # 503 hides none


def test_a_run_of_failures_begins_after_the_last_good_visit(store):
    good, first, last = history.histories(store, [A], NOW)[A]
    assert history.failure_run(store, last.id) == ("1970-01-04 00:00:00.000", 2, 2)  # the 503 was an answer
    assert history.failure_run(store, good.id).silent_checks == 0
    assert (history.status_of(store, first.id), history.status_of(store, last.id)) == (503, None)
