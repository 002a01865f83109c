"""A crawl in another process that is killed, runs out of disk, or is queried meanwhile."""

import resource
import subprocess
import sys
import time
from random import Random

import pytest

from tests.server import Reply, redirect

PAGES = 900
EVERYTHING = """SELECT p.url, p.final_url, p.verdict, p.md5, l.position, l.dest_url
    FROM page p LEFT JOIN link l ON l.source_url = p.url ORDER BY 1, 5"""


@pytest.fixture
def start(server, tmp_path):
    random = Random(0)
    urls = [f"http://h{number % 3}.site.test/{number}" for number in range(PAGES)]
    for number, url in enumerate(urls):
        targets = [*urls[2 * number + 1 : 2 * number + 3], *random.sample(urls, 2), "/missing", f"/go/{number % 30}"]
        body = random.randbytes(2000).hex() + "".join(f'<a href="{target}">x</a>' for target in targets)
        server.pages[url] = Reply(body, wait=0.01)
        server.pages[f"http://h{number % 3}.site.test/go/{number % 30}"] = redirect(random.choice(urls))

    def begin(name, **options):
        command = [sys.executable, "-m", "squeal", "crawl", urls[0], "--scope", "site", "--db", tmp_path / name]
        return subprocess.Popen([*command, "--proxy", server.url, "--delay", "0"], stderr=subprocess.PIPE, **options)

    return begin


def test_killed_twenty_times_it_ends_like_an_unbroken_crawl(start, server, connect, tmp_path):
    assert start("unbroken.db").wait() == 0
    random = Random(1)
    for _ in range(20):
        with start("web.db") as process:
            moment = len(server.log) + random.randint(1, 70)
            while len(server.log) < moment and process.poll() is None:
                time.sleep(0.002)
            process.kill()
        assert process.returncode == -9
    with start("web.db") as process:
        assert b"resumed" in process.stderr.read()
    broken, unbroken = connect(offline=True), connect(db=tmp_path / "unbroken.db", offline=True)
    assert broken.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    for sql in (EVERYTHING, "SELECT source_url, position, dest_url FROM link ORDER BY 1, 2"):
        rows = unbroken.execute(sql).fetchall()
        assert len(rows) > 4 * PAGES
        assert broken.execute(sql).fetchall() == rows


def test_a_full_disk_is_a_clear_error_and_the_crawl_goes_on_later(start, connect):
    connect().close()
    with start("web.db", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (900_000, 900_000))) as process:
        message = process.stderr.read().decode()
    assert (process.returncode, "disk full" in message, "Traceback" in message) == (2, True, False)
    web = connect()
    assert web.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert 0 < web.info().pages < PAGES
    assert start("web.db").wait() == 0
    assert web.execute("SELECT count(*) FROM page WHERE verdict = 'ok' AND url = final_url").fetchone() == (PAGES,)


def test_another_process_reads_fetches_and_writes_meanwhile(start, server, web):
    web.execute("CREATE TABLE seen (pages, title)")
    with start("web.db") as process:
        while process.poll() is None:
            web.execute(
                "INSERT INTO seen SELECT (SELECT count(*) FROM page WHERE url LIKE '%site%'), status "
                "FROM page WHERE url = ?",
                [f"other.test/{time.time()}"],
            )
            time.sleep(0.05)
    assert process.returncode == 0
    assert web.execute(f"SELECT count(DISTINCT pages) FROM seen WHERE pages < {PAGES}").fetchone()[0] > 3
