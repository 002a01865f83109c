"""TRANSITIONAL: use the parts of a Document."""

from __future__ import annotations

from squeal.document import read_stored


def page_text(body: bytes, encoding: str, is_html: bool) -> str:  # TRANSITIONAL
    return read_stored("", body, None, encoding, is_html).text or ""


def page_lines(body: bytes, encoding: str, is_html: bool) -> list[str]:  # TRANSITIONAL
    return read_stored("", body, None, encoding, is_html).lines()


def main_text(body: bytes, encoding: str, is_html: bool) -> str:  # TRANSITIONAL
    return read_stored("", body, None, encoding, is_html).main_text


def hidden_text(body: bytes, encoding: str) -> str:  # TRANSITIONAL
    return read_stored("", body, None, encoding, True).hidden_text()


def page_markdown(body: bytes, encoding: str, is_html: bool, url: str) -> str:  # TRANSITIONAL
    return read_stored(url, body, None, encoding, is_html).markdown or ""
