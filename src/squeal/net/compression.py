"""Undoes Content-Encoding within a limit on size.

aiohttp's own decoding hands over stacked encodings and `x-gzip` undecoded, and accepts a cut-off stream.
"""

from __future__ import annotations

import sys
import zlib
from collections.abc import Callable
from typing import NamedTuple, Protocol

import brotli  # type: ignore[import-untyped]

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ACCEPT_ENCODING = "gzip, deflate, br, zstd"
_MAX_LAYERS = 3
_MAX_STREAMS = 100  # each one costs a copy of the rest of the body


class BadEncoding(Exception):
    """The body is not what its Content-Encoding says. The message is the reason."""


class Decompressed(NamedTuple):
    data: bytes
    too_big: bool = False  # and so `data` is only the start


def decompress(raw: bytes, content_encoding: str, limit: int) -> Decompressed:
    """Return at most `limit` bytes of content. `raw` may be just the start of a body if it is longer than that."""
    if not content_encoding:
        return Decompressed(raw[:limit], len(raw) > limit)
    # Like browsers, pass over names that are not encodings, such as "none" and "utf-8".
    layers = [name for name in map(str.strip, content_encoding.lower().split(",")) if name in _DECODERS]
    if len(layers) > _MAX_LAYERS:
        raise BadEncoding(f"the body is compressed more than {_MAX_LAYERS} times over")
    data, too_big = raw, len(raw) > limit
    for name in reversed(layers):
        if not data:
            break
        try:
            data, ended = _DECODERS[name](data, limit + 1)
        except (zlib.error, brotli.error, zstd.ZstdError):
            raise BadEncoding(f"the body is not valid {name}") from None
        too_big |= len(data) > limit
        if not ended and not too_big:
            raise BadEncoding(f"the {name} body was cut short")
    return Decompressed(data[:limit], too_big)


class _Stream(Protocol):
    @property
    def eof(self) -> bool: ...

    @property
    def unused_data(self) -> bytes: ...

    def decompress(self, data: bytes, max_length: int, /) -> bytes: ...


def _streams(new_stream: Callable[[], _Stream], data: bytes, most: int) -> tuple[bytes, bool]:
    """Decode streams laid end to end. Anything else after one is ignored, as in browsers."""
    magic, parts = data[:2], []
    for _ in range(_MAX_STREAMS):
        stream = new_stream()
        parts.append(stream.decompress(data, most))
        most -= len(parts[-1])
        data = stream.unused_data
        if not most or not stream.eof or not data.startswith(magic):
            return b"".join(parts), stream.eof
    raise BadEncoding(f"the body is compressed in more than {_MAX_STREAMS} pieces")


def _gzip(data: bytes, most: int) -> tuple[bytes, bool]:
    return _streams(lambda: zlib.decompressobj(16 + zlib.MAX_WBITS), data, most)


def _deflate(data: bytes, most: int) -> tuple[bytes, bool]:
    has_header = data[0] & 0x0F == zlib.DEFLATED  # many servers leave it out
    return _streams(lambda: zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS), data, most)


def _zstd(data: bytes, most: int) -> tuple[bytes, bool]:
    return _streams(zstd.ZstdDecompressor, data, most)


def _brotli(data: bytes, most: int) -> tuple[bytes, bool]:
    stream = brotli.Decompressor()
    return stream.process(data, output_buffer_limit=most), stream.is_finished()


_DECODERS = {"gzip": _gzip, "x-gzip": _gzip, "deflate": _deflate, "br": _brotli, "zstd": _zstd}
