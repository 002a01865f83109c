"""Work on stored pages gives the same answers, notices and errors in worker processes as in the user's own."""

import os
import subprocess
import threading
from contextlib import contextmanager

import pytest

import squeal
from squeal.document import worker
from squeal.language.listener import Listener
from squeal.store import parallel
from squeal.store.parallel import read_documents

PAGES = {
    f"http://a.test/{number}": f"<title>Pool {number}</title><h1>Pool {number}</h1><p id=p>Depth {number} metres."
    f"<table><tr><th>tide<tr><td>{number}</table><a href={number + 1}>next</a>"
    for number in range(12)
} | {"http://a.test/12": "<title>Nothing</title>"}


@pytest.fixture
def web(server, web):
    server.pages.update(PAGES)
    web.crawl("a.test/0")
    return web


@contextmanager
def sharing():
    """Workers take over after the first page. The list holds those that were started."""
    started, popen = [], subprocess.Popen
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {"_TRIAL": 0, "_WORTH_SHARING": 0, "_MAX_BATCH": 2, "usable_cores": lambda: 2}.items():
            patch.setattr(parallel, name, value)
        patch.setattr(
            subprocess, "Popen", lambda *given, **named: started.append(popen(*given, **named)) or started[-1]
        )
        yield started
    assert all(process.returncode is not None for process in started)


def read_all(web, read, listener=None):
    def work(context):
        tasks = [(page.document_id,) for page in context.corpus.pages]
        return [result for _, result in read_documents(context.store, context.job, read, tasks)]

    with sharing():
        return web._perform(work, listener)


@pytest.mark.parametrize(
    "source", ["article", "cell", "tag JOIN att USING (tag_id)", "element WHERE selector IN ('h1', 'p')"]
)
def test_a_relation_gives_the_same_rows_and_notices(web, source):
    def answer():
        cursor = web.execute(f"SELECT * FROM {source}")
        return cursor.fetchall(), cursor.notices

    alone = answer()
    with sharing() as started:
        assert answer() == alone
    assert started and len(alone[0]) >= 12
    assert source != "article" or any("a.test/12" in notice for notice in alone[1])


def test_later_pages_of_a_list_are_aligned_by_workers(server, web):
    for number in range(6):
        price = "<span class=price>$4</span>" * (number == 0)
        items = "".join(f"<li><h3><a href=/{number}-{n}>Lamp {number} {n}</a></h3>{price}" for n in range(5))
        server.pages[f"http://b.test/{number}"] = f"<ul>{items}</ul>"
    sql = """SELECT r.url, r.fields FROM generate_series(0, 5) JOIN aligned_record r
        ON r.url = 'http://b.test/' || value AND r.first_url = 'http://b.test/0' ORDER BY r.url, r.position"""
    alone = web.execute(sql).fetchall()
    with sharing() as started:
        assert web.execute(sql).fetchall() == alone
    assert started and len(alone) == 30 and '"price": null' in alone[-1][1]


def test_the_indexes_are_built_by_workers(web):
    with sharing() as started:
        assert [found.url for found in web.search("depth 7")] == ["http://a.test/7"]
        assert web.ask("7 metres")[0].url == "http://a.test/7"
    assert len(started) >= 4


def test_results_keep_their_order(web):
    titles, processes = zip(*read_all(web, lambda document: (document.title, os.getpid())), strict=True)
    assert titles[:4] == ("Pool 0", "Pool 1", "Pool 10", "Pool 11") and len(titles) == 13
    assert os.getpid() not in processes[1:]


def test_an_error_in_a_worker_is_raised(web):
    with pytest.raises(ZeroDivisionError):
        read_all(web, lambda document: 1 / (document.title != "Pool 7"))


def test_a_worker_that_dies_loses_nothing(web):
    parent = os.getpid()

    def read(document):
        if document.title == "Pool 3" and os.getpid() != parent:
            os._exit(1)
        return document.title

    assert len(set(read_all(web, read))) == 13


def test_a_worker_that_prints_as_it_starts_loses_nothing(web, monkeypatch):
    *python, program = worker.COMMAND
    monkeypatch.setattr(worker, "COMMAND", (*python, f"print('Loading', flush=True); {program}"))
    assert len(set(read_all(web, lambda document: document.title))) == 13


def test_a_function_that_cannot_travel_runs_here(web):
    lock = threading.Lock()
    assert set(read_all(web, lambda _: lock.locked() or os.getpid())) == {os.getpid()}


def test_cancelling_stops_busy_workers(web, monkeypatch):
    parent = os.getpid()

    class Cancelling(Listener):
        def status(self, text):
            assert text == "reading: 0 of 13 pages"
            threading.Timer(0.05, web.cancel).start()

    monkeypatch.setattr(parallel, "_BETWEEN_REPORTS", -1)
    with pytest.raises(squeal.Cancelled):
        read_all(web, lambda _: os.getpid() == parent or threading.Event().wait(), Cancelling())
