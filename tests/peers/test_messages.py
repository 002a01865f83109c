import json
import random
from zlib import crc32

import pytest

from squeal.helpers.peering import client, messages
from squeal.helpers.peering.messages import BadMessage, Contribution, Failure, Response, Result
from tests.peers.harness import query

SENDER, OTHER = "http://127.0.0.1:1", "https://lab.example.org:8996"
QUERY = query(text='sea "river otter"', id="0" * 32, ttl=2, asked=(OTHER,))
RESPONSE = Response(
    (
        Contribution(SENDER, "ana", (Result("http://a.test/", 0.5, "Ötter", "a b"),), 0.05, (7,), {1: 1.0, 2: 0.2}),
        Contribution(OTHER, "", (Result("https://b.test/?q", 1.0),), 0.1, (), {}),
    ),
    (Failure("http://127.0.0.1:2", "connection refused"),),
)
ODD = [None, True, -1, 2, 10**400, 1e308, float("nan"), "", "x" * 3000, "\0\ud800\x1b[2J\u202e", [], [[]], {}, {"a": 1}]
ODD += ["http://u:p@a.test/", "file:///etc/hosts", "http://[", "http://a.test/\ud800", "é", "AAAA", ["http://a.test/x"]]


def read_response(data):
    return messages.read_response(data, SENDER)


def changed(data, path, value):
    message = target = json.loads(data)
    for key in path[:-1]:
        target = target[key]
    target[path[-1]] = value
    return json.dumps(message).encode()


def paths(value, path=()):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield (*path, key)
        yield from paths(inner, (*path, key))


def test_the_ids_of_terms_are_part_of_the_protocol():
    """Profiles carry them, so a change to stemming or hashing needs a new version."""
    stems = (b"sea", b"otter", b"swim")
    assert (messages.VERSION, messages.routing_terms("search", "Sea otters swimming")) == (1, tuple(map(crc32, stems)))


def test_a_loopback_address_from_another_machine_is_on_that_machine():
    parts, (failure,) = client.rewrite_loopback(RESPONSE, OTHER)
    assert [one.address for one in (*parts, failure)] == ["http://lab.example.org:1", OTHER, "http://lab.example.org:2"]
    assert client.rewrite_loopback(RESPONSE, SENDER) == RESPONSE


def test_messages_are_read_as_written():
    assert messages.read_query(messages.write_query(QUERY)) == QUERY
    assert read_response(messages.write_response(RESPONSE)) == RESPONSE


@pytest.mark.parametrize(
    ("name", "value"),
    [("ttl", 4), ("ttl", -1), ("wanted", 501), ("seconds", 61), ("text", "a" * 2001), ("id", "1"), ("version", 2)],
    ids=lambda value: str(value)[:8],
)
def test_a_query_beyond_a_limit_is_refused(name, value):
    with pytest.raises(BadMessage, match=name):
        messages.read_query(changed(messages.write_query(QUERY), [name], value))


def test_a_sender_cannot_pose_as_another_or_write_to_the_terminal():
    data = changed(messages.write_response(RESPONSE), ["contributions", 0, "address"], OTHER)
    first = read_response(changed(data, ["contributions", 0, "name"], "a\x1b[2J\nb" + "c" * 99)).contributions[0]
    assert (first.address, first.name) == (SENDER, "a [2J b" + "c" * 33)


def test_the_largest_response_fits_its_limit_and_one_more_result_does_not():
    wide = "\U0001f9a6"
    result = Result("http://a.test/?" + "\\" * 1985, 0.1234, wide * messages.MAX_TITLE, wide * messages.MAX_SNIPPET)
    terms = range(2**32 - messages.MAX_PROFILE, 2**32)
    address = "https://" + "a." * 125 + "test:65535"
    part = Contribution(address, wide * 40, (result,) * 5, 1 / 3, tuple(terms[:16]), dict.fromkeys(terms, 1.0))
    largest = Response((part,) * 200, (Failure(address, wide * 100),) * 200)
    assert messages.read_response(messages.write_response(largest), address) == largest
    with pytest.raises(BadMessage, match="more than 1,000 results"):
        read_response(messages.write_response(Response((part._replace(results=(result,) * 6), *(part,) * 199))))


@pytest.mark.parametrize(
    ("message", "write", "read"),
    [(QUERY, messages.write_query, messages.read_query), (RESPONSE, messages.write_response, read_response)],
    ids=["query", "response"],
)
def test_damaged_messages_are_refused_or_read_as_sound_ones(message, write, read):
    chance, good = random.Random(6), write(message)
    damaged = [changed(good, path, value) for path in paths(json.loads(good)) for value in ODD]
    damaged += [b"", b"[" * 50_000, b"\xff\xfe", b'{"version":' + b"9" * 9000 + b"}"]
    for _ in range(3000):
        start = chance.randrange(len(good))
        piece = chance.choice([chance.randbytes(chance.randrange(3)), bytes([chance.choice(good)])])
        damaged.append(good[:start] + piece + good[start + chance.randrange(3) :])
    accepted = 0
    for data in damaged:
        try:
            taken = read(data)
        except BadMessage:
            continue
        accepted += 1
        assert read(write(taken)) == taken
        assert b"\\u00" not in write(taken)
    assert 50 < accepted < len(damaged) / 2
