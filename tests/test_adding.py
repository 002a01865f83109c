"""The examples of docs/internals.md work as they are written."""

import sys
from types import ModuleType

import pytest

from squeal.connection.operation import operation_of
from squeal.document import readers
from squeal.errors import DataError
from squeal.ui.routes import Route
from tests.test_docs import blocks

URL = "http://a.test/"


@pytest.fixture
def examples(monkeypatch):
    module = ModuleType("examples")
    monkeypatch.setitem(sys.modules, "examples", module)
    for code in blocks("internals.md", "python"):
        own = {"__name__": "examples"}  # so that each must import what it uses
        exec(code, own)
        vars(module).update(own)
    return module


def test_the_relation(examples, server, connect, monkeypatch):
    monkeypatch.setattr("squeal.connection.base.RELATIONS", [examples.LINE])
    server.pages[URL] = "<p>Ebb<p>Flood"
    rows = connect().execute("SELECT position, text FROM line WHERE url = ? ORDER BY 1", [URL]).fetchall()
    assert rows == [(1, "Ebb"), (2, "Flood")]


def test_the_media_type(examples, monkeypatch):
    monkeypatch.setitem(readers.READERS, "text/gemini", "examples:GemtextDocument")
    document = readers.read_response(URL, b"# Tides\n=> ebb#low Low water\n=>\n", "text/gemini")
    assert [link[:3] for link in document.facts.links] == [(f"{URL}ebb", "Low water", "low")]


def test_the_command(examples, server, web):
    words = examples.AnalysisMethods.words
    server.pages[URL] = "<p>ebb flood ebb"
    assert words(web, "a.test") == [("ebb", 2), ("flood", 1)]
    with pytest.raises(DataError, match=r"cannot read .*404"):
        words(web, f"{URL}gone")
    assert list(Route.of(operation_of(words)).parameters) == ["url"]
