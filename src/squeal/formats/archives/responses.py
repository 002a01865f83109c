"""Read a recorded HTTP response into the `Reply` that fetching it would have given."""

from __future__ import annotations

import re

from squeal.net.compression import BadEncoding, decompress
from squeal.net.replies import Reply
from squeal.net.statuses import MAX_ERROR_BODY, read_head, reads_error_body

_STATUS_LINE = re.compile(rb"\s{0,8}HTTP/[0-9.]+ +([1-9][0-9][0-9])\b", re.IGNORECASE)
_END_OF_HEAD = re.compile(rb"\n\r?\n|\Z")
_CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,16})[ \t]*(?:;[^\n]{0,1000})?\r?\n")
_MAX_HEAD = 300_000  # more than `read_head` accepts


def max_block(maxpage: int) -> int:
    """Return the bytes that a response of `maxpage` bytes may take up, with its headers and chunk sizes."""
    return 2 * maxpage + _MAX_HEAD


def split_response(url: str, block: bytes) -> tuple[Reply, bytes] | None:
    """Return the reply without its body and the payload as recorded, or None if this is not HTTP."""
    start = 0
    while status := _STATUS_LINE.match(block, start):
        end = _END_OF_HEAD.search(block, status.end(), status.end() + _MAX_HEAD)
        assert end
        if not status[1].startswith(b"1"):
            _, *lines = re.sub(rb"\r?\n[ \t]+", b" ", block[status.end() : end.start()]).split(b"\n")
            headers = [(name.strip(), value) for name, colon, value in (h.partition(b":") for h in lines) if colon]
            return read_head(url, int(status[1]), headers), block[end.end() :]
        start = end.end()
    return None


def add_body(reply: Reply, payload: bytes, is_whole: bool, maxpage: int) -> None:
    """Decode the payload into `reply`. Content-Length is ignored: many recorders change the body and keep it."""
    is_wanted = reply.verdict == "ok" and not reply.location
    if not is_wanted and not reads_error_body(reply):
        return
    try:
        body, too_big = _decode(reply, payload, maxpage if is_wanted else MAX_ERROR_BODY) if is_whole else (b"", True)
    except BadEncoding as error:
        if is_wanted:
            reply.verdict, reply.error = "error", str(error)
        return
    if too_big and is_wanted:
        reply.verdict, reply.error = "too_big", f"the body is larger than maxpage ({maxpage:,} bytes)"
    else:
        reply.body = body


def _decode(reply: Reply, payload: bytes, limit: int) -> tuple[bytes, bool]:
    transfer = reply.headers.get("transfer-encoding", "").lower()
    if "chunked" in transfer and _CHUNK_SIZE.match(payload):
        payload = _join_chunks(payload)
    try:
        return decompress(payload, f"{reply.headers.get('content-encoding', '')},{transfer}", limit)
    except BadEncoding:
        if not payload.lstrip().startswith(b"<"):
            raise
        return decompress(payload, "", limit)  # the recorder has decoded it already


def _join_chunks(payload: bytes) -> bytes:
    body, position = bytearray(), 0
    while chunk := _CHUNK_SIZE.match(payload, position):
        if not (size := int(chunk[1], 16)):
            return bytes(body)
        position = min(chunk.end() + size, len(payload))
        body += payload[chunk.end() : position]
    if payload[position:] == b"\r\n0":  # the blank line after the last chunk was counted as the record's own
        return bytes(body)
    raise BadEncoding("the chunked body was cut short")
