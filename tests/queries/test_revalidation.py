import pytest

from tests.server import Reply

NOON = "Tue, 01 Sep 2026 12:00:00 GMT"


@pytest.mark.parametrize(("date", "condition"), [(NOON, None), ("Tue, 01 Sep 2026 12:00:01 GMT", NOON)])
def test_a_time_of_change_counts_only_once_its_second_is_over(server, connect, date, condition):
    server.pages["http://a.test/"] = Reply("<p>Ebb", headers={"Last-Modified": NOON, "Date": date})
    for _ in range(2):
        connect(max_age=0).execute("SELECT status FROM page WHERE url = 'http://a.test/'")
    assert [request.headers.get("If-Modified-Since") for request in server.log[-2:]] == [None, condition]
