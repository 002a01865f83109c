"""What a call does while another connection holds the write lock."""

import threading

import pytest

from squeal import Cancelled
from squeal.language.listener import Listener

CALLS = {
    "a statement": lambda web: web.execute("INSERT INTO t VALUES (2)"),
    "repeated writes": lambda web: web.executemany("INSERT INTO t VALUES (?)", [[2], [3]]),
    "an operation": lambda web: web.forget("a.test"),
    "a crawl": lambda web: web.crawl("a.test"),
    "an operation without a job": lambda web: web.import_table("rows.csv"),
}


@pytest.fixture
def writer(connect):
    other = connect()
    other.execute("CREATE TABLE t (a); BEGIN; INSERT INTO t VALUES (1)")
    return other


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_any_call_can_be_cancelled(web, writer, call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rows.csv").write_text("a,b\n1,2\n")
    is_over = threading.Event()

    def keep_cancelling():
        while not is_over.wait(0.05):
            web.cancel()

    threading.Thread(target=keep_cancelling).start()
    try:
        with pytest.raises(Cancelled):
            call(web)
    finally:
        is_over.set()


def test_the_wait_is_shown_until_it_ends(web, writer):
    shown = []

    class Releasing(Listener):
        def status(self, text):
            shown.append(text)
            writer.rollback()

    web.forget("a.test", listener=Releasing())
    assert shown == ["waiting for another program that is writing to the store", ""]
