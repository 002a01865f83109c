"""The decisions that need no network."""

from datetime import datetime, timedelta

import pytest

from squeal.helpers.helper import Rate
from squeal.helpers.privacy import is_confidential, mentions_confidential
from squeal.helpers.questions import evenly_spaced
from squeal.helpers.session import Throttle
from squeal.urls import normalize

CONFIDENTIAL = [
    *("http://127.0.0.1:8000/a", "http://10.1.2.3", "http://[fe80::1]/", "http://0x7f.1/", "http://intranet/a"),
    *("http://a.test", "https://A.Local./", "http://b.localhost", "http://wiki.corp.internal/x", "localhost:80"),
    *("https://me:pw@example.org/", "https://token@example.org/", "me:pw@example.org", "192.168.0.1/admin"),
    *("wiki.internal/plans", "build:8080/job", "[::1]:80", "http://printer.home.arpa"),
]
OPEN = [
    *("https://example.org/a@b", "https://example.org/?to=a@b", "http://contest.org", "https://test.example.org"),
    *("example.org:8080/a", "http://93.184.216.34/", "https://bücher.de/", "https://a.local.example.org/"),
]


@pytest.mark.parametrize("address", CONFIDENTIAL + OPEN)
def test_confidential_addresses_alone_and_among_words(address):
    expected = address in CONFIDENTIAL
    assert is_confidential(normalize(address)) == expected
    for words in (address, f'see "{address}", please', f"({address}).", f"link:{address}", f"to {address}."):
        assert mentions_confidential(words) == expected, words


@pytest.mark.parametrize(
    "words", ["otter", "localhost", "macOS 10.5", "TCP/IP", "John 3:16", "ann@example.org", "v10.0.0.1.2", "a[1:2]"]
)
def test_ordinary_words_are_not_addresses(words):
    assert not mentions_confidential(words)


def test_a_rate_allows_a_burst_and_then_waits_for_its_oldest_request():
    throttle, rate = Throttle(), Rate(2, 60)
    waits = []
    for now in (0, 10, 60, 70):
        throttle.record(rate, now)
        waits.append(throttle.wait(rate, now))
    assert waits == [0, 50, 10, 50]
    throttle.pause(100, 70)
    throttle.pause(1, 70)
    assert throttle.wait(rate, 70) == throttle.wait(None, 70) == 100


def test_a_busy_spell_does_not_crowd_out_the_rest_of_a_history():
    years = [datetime(year, 1, 1) for year in (2000, 2005, 2010, 2015)]
    busy = [datetime(2020, 1, 1) + timedelta(minutes=n) for n in range(1000)]
    assert evenly_spaced(busy + years, 5) == [*years, busy[-1]]
    assert evenly_spaced(busy + years, 1) == [busy[-1]]
    assert len(set(evenly_spaced(busy + years, 50))) == 50
