"""Real processes on one store: at once, interrupted and killed."""

import signal
import subprocess
import sys
import threading
import time

import pytest

from tests.server import Reply

PAGES = 40
SQL = f"""WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {PAGES})
    SELECT count(DISTINCT dest_url) AS links FROM n JOIN link ON source_url = 'a.test/' || i"""


@pytest.fixture
def start(server, tmp_path):
    server.pages.update({f"http://a.test/{n}": f'<a href="to/{n}">{n}</a>' for n in range(1, PAGES + 1)})
    options = ["--db", tmp_path / "web.db", "--proxy", server.url, "--delay", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return lambda sql: subprocess.Popen([sys.executable, "-m", "squeal", "query", sql, *options], **pipes)


def test_several_processes_create_and_fill_one_store(start, connect):
    for process in [start(SQL) for _ in range(4)]:
        assert process.communicate()[0] == f"links\n{PAGES}\n"
    assert connect().execute("SELECT count(*) FROM page_version").fetchall() == [(PAGES,)]


@pytest.mark.parametrize(("how", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_rerun_fetches_only_what_is_missing(how, status, start, server, connect):
    stalled, pages = threading.Event(), dict(server.pages)
    for number in range(21, PAGES + 1):
        server.pages[f"http://a.test/{number}"] = lambda handler: stalled.set() or Reply(wait=60)
    process = start(f"CREATE TABLE made AS {SQL}")
    assert stalled.wait(60)
    web = connect()
    while web.execute("SELECT count(*) FROM page").fetchone() < (20,):
        time.sleep(0.05)
    process.send_signal(how)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == status
    assert web.execute("PRAGMA integrity_check").fetchall() == [("ok",)]

    server.pages.update(pages)
    server.log.clear()
    assert web.execute(f"CREATE TABLE made AS {SQL}; SELECT * FROM made").fetchall() == [(PAGES,)]
    assert sorted(server.requested) == [f"http://a.test/{number}" for number in range(21, PAGES + 1)]
