"""Bytes to text, for files that do not say what their encoding is."""

from __future__ import annotations

import codecs
import re

from squeal.formats.tables.grid import Unreadable

# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_CONTROLS = re.compile(rb"[\x01-\x08\x0e-\x19]")
_SAMPLE_BYTES = 4096
_BINARY = "it holds binary data, not text"


def decode(data: bytes, encoding: str | None, notices: list[str]) -> str:
    """The text of `data`, without a byte-order mark and with "\\n" for every line end."""
    encoding = encoding or _evident_encoding(data)
    text = _decode_as(data, encoding) if encoding else _decode_unmarked(data, notices)
    text = _unix_lines(text.lstrip("\ufeff"))
    if "\0" in text:
        raise Unreadable(_BINARY, text.count("\n", 0, text.index("\0")) + 1)
    return text


def _evident_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if data.startswith(mark):
            return encoding
    # In UTF-16, every other byte of a URL or a delimiter is zero.
    even, odd = data[0:_SAMPLE_BYTES:2], data[1:_SAMPLE_BYTES:2]
    for encoding, low, high in (("utf-16-le", even, odd), ("utf-16-be", odd, even)):
        if high.count(0) > len(high) / 4 + 10 * low.count(0):
            return encoding
    return None


def _decode_as(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = _unix_lines(data[: error.start].decode(encoding, "replace")).count("\n") + 1
        raise Unreadable(f"this is not {encoding} text; name its encoding with --encoding", line) from None
    except (LookupError, ValueError):
        raise Unreadable(f"no such encoding: {encoding} (try utf-8, cp1252 or shift_jis)") from None


def _decode_unmarked(data: bytes, notices: list[str]) -> str:
    sample = data[:_SAMPLE_BYTES]
    if b"\0" in sample or len(_CONTROLS.findall(sample)) > 1 + len(sample) / 50:
        raise Unreadable(_BINARY)
    try:
        return data.decode()
    except UnicodeDecodeError:
        return _decode_windows(data, notices)


def _decode_windows(data: bytes, notices: list[str]) -> str:
    """Goes a line at a time, since a file that two programs wrote to may be partly UTF-8."""
    lines = []
    first_guess = 0
    for number, line in enumerate(data.splitlines(), 1):
        try:
            lines.append(line.decode())
        except UnicodeDecodeError:
            first_guess = first_guess or number
            try:
                lines.append(line.decode("cp1252"))
            except UnicodeDecodeError:
                cause = "this is neither UTF-8 nor Windows-1252; name its encoding with --encoding"
                raise Unreadable(cause, number) from None
    notices.append(
        f"text that is not UTF-8 (first on line {first_guess}) was read as Windows-1252; "
        "if letters look wrong, pass --encoding"
    )
    return "\n".join(lines)


def _unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
