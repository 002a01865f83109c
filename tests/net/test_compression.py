import gzip
import random
import tracemalloc
import zlib

import brotli
import pytest

from squeal.net.compression import BadEncoding, decompress, zstd

TEXT = random.Random(1).randbytes(2000).hex().encode()
ENCODERS = [
    ("gzip", gzip.compress),
    ("X-Gzip", gzip.compress),
    ("deflate", zlib.compress),
    ("deflate", lambda data: zlib.compress(data, wbits=-15)),
    ("br", lambda data: brotli.compress(data, quality=3)),
    ("zstd", zstd.compress),
    ("gzip, br", lambda data: brotli.compress(gzip.compress(data))),
    ("zstd,gzip,gzip", lambda data: gzip.compress(gzip.compress(zstd.compress(data)))),
]
each_encoding = pytest.mark.parametrize(("name", "encode"), ENCODERS)


@each_encoding
def test_round_trip_up_to_the_limit(name, encode):
    assert decompress(encode(TEXT), name, len(TEXT)) == (TEXT, False)
    assert decompress(encode(TEXT), name, len(TEXT) - 1) == (TEXT[:-1], True)
    assert decompress(b"", name, 10) == (b"", False)


@each_encoding
def test_damage(name, encode):
    for damaged in (encode(TEXT)[:-20], b"\xff" * 50):
        with pytest.raises(BadEncoding):
            decompress(damaged, name, 10_000)


@each_encoding
def test_a_bomb_is_not_unpacked(name, encode):
    bomb = encode(bytes(20_000_000))
    tracemalloc.start()
    content = decompress(bomb, name, 100_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert content == (bytes(100_000), True)
    assert peak < 2_000_000


def test_a_bomb_in_a_middle_layer():
    empty_blocks = b"\x00\x00\x00\xff\xff" * 100_000
    assert decompress(gzip.compress(empty_blocks), "deflate, gzip", 10_000) == (b"", True)


@pytest.mark.parametrize(("name", "encode"), [("gzip", gzip.compress), ("zstd", zstd.compress)])
def test_streams_end_to_end(name, encode):
    assert decompress(encode(b"a") + encode(b"b") + b"\n<!-- 3 ms -->", name, 1000).data == b"ab"
    with pytest.raises(BadEncoding, match="pieces"):
        decompress(encode(b"") * 1000, name, 100_000)


def test_too_many_layers():
    with pytest.raises(BadEncoding, match="3 times"):
        decompress(b"x", "gzip, gzip, gzip, gzip", 100)


@pytest.mark.parametrize("name", ["", "identity", "UTF-8"])
def test_not_an_encoding(name):
    assert decompress(b"plain", name, 100) == (b"plain", False)
