import codecs
import random
import subprocess
import sys

import pytest

from squeal.document.decoding import decode, parse_html
from tests.document import read, stored

RUSSIAN = "Съешь же ещё этих мягких французских булок, да выпей чаю."
LATE_META = f"<!--{' ' * 2000}--><meta charset=koi8-r>"


@pytest.mark.parametrize(
    ("body", "content_type", "encoding", "text"),
    [
        ("<p>é".encode(), "text/html", "UTF-8", "é"),
        (b"<p>\x93q\x94", 'Text/HTML;Charset="ISO-8859-1"', "windows-1252", "“q”"),
        ("<meta charset=koi8-r>é".encode(), "text/html; charset=utf8", "UTF-8", "é"),
        (b"<meta charset=koi8-r>\xd1", "text/html; charset=nonsense", "KOI8-R", "я"),
        (LATE_META.encode() + b"\xd1", "text/html", "KOI8-R", "я"),
        ("<p>é".encode("utf-8-sig"), "text/html; charset=latin1", "UTF-8", "é"),
        (codecs.BOM_UTF16_BE + "<p>é".encode("utf-16-be"), None, "UTF-16BE", "é"),
        (RUSSIAN.encode("cp1251"), "text/html", "windows-1251", RUSSIAN),
        (b"<p>a\xffb", "text/html; charset=utf-8", "UTF-8", "a\ufffdb"),
        (b"<?xml version='1.0' encoding='koi8-r'?><p>\xd1", "application/xhtml+xml", "KOI8-R", "я"),
        (RUSSIAN.encode("cp1251"), "text/plain", "windows-1251", RUSSIAN),
        ("<meta charset=koi8-r>é".encode(), "text/plain", "UTF-8", "<meta charset=koi8-r>é"),
        (b'@charset "koi8-r";\xd1', "text/css", "KOI8-R", '@charset "koi8-r";я'),
        ("é".encode("utf-16-le"), "text/plain; charset=utf-16le", "UTF-16LE", "é"),
        ("é".encode("utf-8-sig"), "application/json", "UTF-8", "é"),
    ],
    ids=lambda value: ascii(value)[:25],
)
def test_encodings(body, content_type, encoding, text):
    facts = read(body, content_type=content_type)
    assert facts.encoding == encoding
    assert stored(body, facts.encoding, facts.is_html).text == text
    assert decode(body, facts.encoding).endswith(text)


@pytest.mark.parametrize(
    ("body", "content_type", "kind"),
    [
        (b"\n<!DOCTYPE html><a href=x>", None, "html"),
        (b"<A href=x>", "application/octet-stream", "html"),
        (b"<?xml version='1.0'?><!-- c --><html><a href=x>", "*/*", "html"),
        (b"a\0b<a href=x>", "text/html", "html"),
        (b"<a href=x>", "text/plain", "text"),
        (b"<svg><a href='x'/></svg>", "image/svg+xml", "text"),
        (b"<?xml version='1.0'?><rss><a href='x'/></rss>", None, "text"),
        (b"", None, "text"),
        (b"GIF89a", "text/html", "binary"),
        (b"\0\1\2", "text/plain", "binary"),
        (b"\1\2", None, "binary"),
        (b"abc", "image/png", "binary"),
    ],
)
def test_kinds_of_content(body, content_type, kind):
    facts = read(body, content_type=content_type)
    assert ("html" if facts.is_html else "text" if facts.encoding else "binary") == kind
    assert len(facts.links) == (kind == "html")


@pytest.mark.parametrize("encoding", ["UTF-8", "Shift_JIS", "Big5", "gb18030", "EUC-KR", "windows-1252"])
def test_decode_gives_the_characters_that_the_parser_saw(encoding):
    body = b"<plaintext>" + bytes(random.Random(7).choices(range(0x20, 0x100), k=5000))
    assert decode(body, encoding) == "<plaintext>" + parse_html(body, encoding).text


def test_any_bytes_can_be_read():
    pieces = [
        b"<a href='",
        b"?\xe9",
        b"'>",
        b"\0",
        b"\xff\xfe",
        b"<base href=",
        b"&#xD800;",
        b"<svg>",
        b"\x1b$B",
    ]
    pieces += [b"<frameset>", b"<table>", b"<img srcset=", b"//", b"#", b"<script>", b"<template>", b">"]
    labels = "utf-16 iso-2022-kr iso-2022-jp x-user-defined big5 gbk euc-jp mac x-mac-cyrillic tis-620 \0 \ud800"
    types = [None, "", "text/plain", *(f"text/html; charset={label}" for label in labels.split())]
    rng = random.Random(3)
    for _ in range(3000):
        body = b"".join(rng.choices([*pieces, rng.randbytes(3)], k=rng.randrange(12)))
        facts = read(body, content_type=rng.choice(types))
        if facts.encoding:
            # The store refuses lone surrogates, as `encode` does.
            "".join(field for link in facts.links for field in link[:2]).encode()
            stored(body, facts.encoding, facts.is_html).text.encode()
            stored(body, facts.encoding, facts.is_html).markdown.encode()


def test_facts_can_be_imported_without_the_parser():
    code = "import sys, squeal.document, squeal.document.robots; sys.exit('turbohtml' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
