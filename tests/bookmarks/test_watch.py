from datetime import datetime, time, timedelta
from itertools import islice

import pytest

import squeal
from squeal.apps.recommend import nightly
from tests.bookmarks.feeder import keep, publish, subject_pages

NOON = datetime(2030, 5, 1, 12)


class Clock(nightly.Clock):
    """Sleeping only moves its hands."""

    def __init__(self, start=NOON, lid_shut_for=timedelta(), interrupt_after=timedelta.max):
        self.start = self.time = start
        self.lid_shut_for, self.interrupt_after = lid_shut_for, interrupt_after

    def now(self):
        return self.time

    def sleep(self, seconds):
        self.time += timedelta(seconds=seconds) + self.lid_shut_for
        self.lid_shut_for = timedelta()
        if self.time - self.start > self.interrupt_after:
            raise KeyboardInterrupt


def times_of_cycles(count, last, clock, failures=0):
    times = []

    def cycle():
        times.append(f"{clock.now():%d %H:%M}")
        if len(times) <= failures:
            raise OSError("the disk is full")
        return []

    nights = nightly.nights(cycle, last, time(3, 30), clock)
    while len(times) < count:
        next(nights)
    return times


@pytest.mark.parametrize(
    ("last", "expected"),
    [
        (None, ["01 12:00", "02 03:30", "03 03:30"]),
        (NOON - timedelta(days=9), ["01 12:00", "02 03:30", "03 03:30"]),
        (NOON - timedelta(hours=8), ["02 03:30", "03 03:30", "04 03:30"]),
        (NOON + timedelta(days=400), ["02 03:30", "03 03:30", "04 03:30"]),
    ],
    ids=["first", "missed", "done today", "the clock was wrong"],
)
def test_once_a_night(last, expected):
    assert times_of_cycles(3, last, Clock()) == expected


def test_one_cycle_makes_up_for_a_long_sleep():
    assert times_of_cycles(2, NOON, Clock(lid_shut_for=timedelta(days=3))) == ["04 12:02", "05 03:30"]


def test_a_failure_is_tried_again_less_and_less_often():
    assert times_of_cycles(5, None, Clock(), failures=3) == ["01 12:00", "01 12:15", "01 12:45", "01 13:45", "02 03:30"]


def test_the_command_outlives_a_failure_and_stops_at_ctrl_c(server, web, cli, monkeypatch):
    publish(server, web, subject_pages(4))
    keep(web, {"Sea": "sea0"})
    monkeypatch.setattr(nightly, "Clock", lambda: Clock(interrupt_after=timedelta(days=1)))
    failures = [squeal.OperationalError("the store is locked")]

    def recommend(*arguments, real=squeal.Connection.recommend, **options):
        if failures:
            raise failures.pop()
        return real(*arguments, **options)

    monkeypatch.setattr(squeal.Connection, "recommend", recommend)
    status, out, err = cli("bookmarks", "watch", "--limit", 1)
    assert (status, out.count("\nSea,content,")) == (130, 2)
    assert "the cycle failed: the store is locked\nnext cycle at 2030-05-01 12:15" in err
    assert [one.cycle for one in web.recommendations()] == [1, 2]


def test_a_restart_does_not_repeat_the_cycle(web, monkeypatch):
    keep(web, {"Sea": "sea0"})
    web.recommend()
    now = datetime.now()
    monkeypatch.setattr(nightly, "Clock", lambda: Clock(now))
    waiting, done = islice(web.watch_bookmarks(at=f"{now + timedelta(hours=5):%H:%M}"), 2)
    assert (waiting.recommendations, done.recommendations) == (None, [])


@pytest.mark.parametrize(
    ("arguments", "message"), [(["--at", "25:00"], "not a time of day"), (["--owner", "ann"], "has no bookmarks")]
)
def test_a_mistake_ends_it_at_once(web, cli, arguments, message):
    keep(web, {"Sea": "sea0"})
    status, _, err = cli("bookmarks", "watch", *arguments)
    assert (status, message in err) == (2, True)
