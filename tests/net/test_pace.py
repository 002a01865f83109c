import pytest

from squeal.net.pace import Pace, delay_for
from squeal.net.replies import Reply
from squeal.net.retries import decide_retry
from squeal.net.statuses import retry_after

NOON = 1_600_000_000 - 1600  # Sun, 13 Sep 2020 12:00:00 GMT


def test_the_default_delay_spares_loopback_and_a_chosen_one_does_not():
    assert [delay_for(None, False), delay_for(None, True)] == [0.5, 0]
    assert [delay_for(2, True), delay_for(0, False)] == [2, 0]


def test_the_longest_wait_wins():
    assert Pace(1).wait(0) == 0
    assert Pace(1, crawl_delay=0.5, last_start=10).wait(10.25) == 0.75
    pace = Pace(1, crawl_delay=2, last_start=10)
    assert pace.wait(10) == 2
    pace.pause(5, now=10)
    pace.pause(1, now=11)
    assert [pace.wait(11), pace.wait(15), pace.refusal(11)] == [4, 0, None]


def test_waits_over_a_minute_are_refused_until_they_end():
    paused, slow = Pace(0), Pace(0, crawl_delay=61, last_start=0)
    paused.pause(61, now=0)
    assert "Retry-After" in paused.refusal(60)
    assert "Crawl-delay" in slow.refusal(60)
    assert paused.refusal(61) is slow.refusal(61) is None


def test_the_user_may_choose_a_long_delay():
    assert Pace(120, crawl_delay=90, last_start=0).refusal(1) is None


def test_only_an_unbroken_run_of_throttled_urls_brings_a_rest():
    pace = Pace(0)
    for throttled in [True] * 4 + [False] + [True] * 4:
        pace.finish_url(throttled, now=0)
    assert pace.refusal(0) is None
    pace.finish_url(True, now=0)
    assert "5 URLs in a row" in pace.refusal(59)
    assert pace.refusal(60) is None


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        ("5", 5),
        ("0.5", 0.5),
        ("5, 5", 5),
        ("9" * 400, 1e9),
        ("Sun, 13 Sep 2020 12:00:30 GMT", 30),
        ("Sun Sep 13 12:00:30 2020", 30),
        ("Sun, 13 Sep 2020 11:00:00 GMT", 0),
        *[(junk, None) for junk in ("", "-1", "soon", "nan", "²", "Sun, 99 Sep 99999999999 12:00:30 GMT")],
    ],
)
def test_retry_after(value, seconds):
    assert retry_after({"retry-after": value}, NOON) == seconds


def test_a_retry_date_is_read_by_the_servers_clock():
    headers = {"retry-after": "Sun, 13 Sep 2020 15:00:07 GMT", "date": "Sun, 13 Sep 2020 15:00:00 GMT"}
    assert retry_after(headers, NOON) == 7


@pytest.mark.parametrize(
    ("status", "wait", "retries_made", "retries", "pause"),
    [
        (503, "", 0, True, None),
        (503, "", 2, False, None),
        (503, "7", 1, True, 7),
        (429, "7", 2, False, 7),
        (429, "61", 0, False, 61),
        (403, "7", 0, False, 7),
        (404, "7", 0, False, None),
    ],
)
def test_reactions(status, wait, retries_made, retries, pause):
    reaction = decide_retry(Reply("", "error", status, {"retry-after": wait}), False, retries_made, NOON)
    assert (reaction.retry_in is not None, reaction.host_pause) == (retries, pause)
