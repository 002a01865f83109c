"""The reader of text that has no markup that Squeal knows: plain text, JSON, XML, CSS."""

from __future__ import annotations

from functools import cached_property
from typing import Self

from squeal.document.base import Document
from squeal.document.decoding import decode, text_encoding
from squeal.document.visible import collapse


class TextDocument(Document):
    encoding: str
    has_text = True

    @classmethod
    def from_response(cls, url: str, body: bytes, header_encoding: str | None) -> Self:
        return cls(url, body, text_encoding(body, header_encoding))

    @cached_property
    def contents(self) -> str:
        return decode(self.body, self.encoding)

    @cached_property
    def text(self) -> str:
        return "\n".join(filter(None, map(collapse, self.contents.splitlines())))

    @cached_property
    def markdown(self) -> str:
        return self.contents
