"""A crawl in another process that is killed, runs out of disk, or is queried meanwhile."""

import resource
import subprocess
import sys
import threading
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


@pytest.fixture
def start_on_chain(server, tmp_path):
    """Starts crawls of a chain of 24 pages, which only one request at a time can go along."""
    server.pages |= {f"http://a.test/{n}": f'{n} <a href="{min(n + 1, 23)}">next</a>' for n in range(24)}

    def begin(*options):
        command = [sys.executable, "-m", "squeal", "crawl", "a.test/0", "--db", tmp_path / "web.db", *options]
        return subprocess.Popen([*command, "--proxy", server.url, "--delay", "0.05"], stderr=subprocess.PIPE, text=True)

    return begin


@pytest.mark.parametrize("options", [[], ["--depth", "99"]], ids=["the same crawl", "another crawl"])
def test_two_crawls_of_one_site_lose_no_page_and_keep_its_pace_together(options, start_on_chain, server):
    with start_on_chain() as one, start_on_chain(*options) as other:
        reports = [process.communicate()[1] for process in (one, other)]
    assert (one.returncode, other.returncode) == (0, 0)
    assert all("24 pages" in report for report in reports), reports
    times = [request.time for request in server.log]
    assert (times[-1] - times[0]) / (len(times) - 1) > 0.045


def test_a_crawl_waits_for_the_same_one_only_until_that_is_killed(start_on_chain, server):
    reached, held = threading.Event(), server.pages["http://a.test/5"]
    server.pages["http://a.test/5"] = [lambda handler: reached.set() or Reply(wait=60), held]
    with start_on_chain() as first:
        assert reached.wait(60)
        with start_on_chain() as second:
            with pytest.raises(subprocess.TimeoutExpired):
                second.wait(1.5)
            first.kill()
            assert "no page in its scope is left" in second.communicate()[1]
    assert "http://a.test/23" in server.requested
