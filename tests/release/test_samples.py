"""What each release stored opens whole. freeze.py made the samples."""

import json
import signal
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import apsw
import pytest

from squeal.store.schema import MIGRATIONS
from tests.cluster import ON_SPARK


@pytest.fixture(params=sorted(Path(__file__).parent.glob("*.zip")), ids=lambda path: path.stem)
def answers(request, tmp_path):
    with zipfile.ZipFile(request.param) as sample:
        sample.extractall(tmp_path)
    return json.loads((tmp_path / "answers.json").read_text())


def check(connection, expected):
    for sql, rows in expected.items():
        assert sorted(map(list, connection.execute(sql)), key=repr) == sorted(rows, key=repr), sql


def test_there_is_a_sample_of_each_format():
    assert all(Path(__file__).with_name(f"format-{n + 1}.zip").exists() for n in range(len(MIGRATIONS)))


KILLED_AT = """
import os, sys, apsw
left = int(sys.argv[2])

def count_down():
    global left
    if (left := left - 1) == 0:
        os.kill(os.getpid(), 9)
    return False

def watch(db):
    db.pragma("cache_size", 1)  # so that an unfinished transaction has reached the disk
    db.set_progress_handler(count_down, 1, id="kill")

apsw.connection_hooks.append(watch)
import squeal
squeal.connect(sys.argv[1], offline=True).close()
print(-left)
"""


def test_a_migration_that_is_killed_loses_nothing(connect, tmp_path):
    def open_sample(folder, steps):
        with zipfile.ZipFile(Path(__file__).with_name("format-1.zip")) as sample:
            sample.extractall(tmp_path / folder)
        command = [sys.executable, "-c", KILLED_AT, tmp_path / folder / "web.db", str(steps)]
        return subprocess.run(command, capture_output=True, text=True)

    all_steps, formats = int(open_sample("whole", 0).stdout), set()
    for steps in [*(all_steps * tenths // 10 for tenths in (1, 3, 5, 7, 9)), all_steps - 1]:
        assert open_sample(str(steps), steps).returncode == -signal.SIGKILL
        with closing(apsw.Connection(str(store := tmp_path / str(steps) / "web.db"))) as db:
            assert db.pragma("integrity_check") == "ok"
            formats.add(db.pragma("user_version"))
        check(connect(db=store, offline=True), json.loads(store.with_name("answers.json").read_text())["store"])
    assert formats == {1, 2}, "it was killed both before the migration's end and after it"


def test_the_store(answers, connect):
    web = connect(offline=True)
    check(web, answers["store"])
    assert len(web.peers()) == 1
    assert web.similar("a.test/1", "text")
    assert connect().crawl("a.test", topic="otter kelp", max_pages=1).resumed


def test_sketches_and_terms_that_format_1_saved_are_dropped_with_their_results(connect, tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("format-1.zip")) as sample:
        sample.extractall(tmp_path)
    with closing(apsw.Connection(str(tmp_path / "web.db"))) as db:
        db.execute("REPLACE INTO squeal_sketch VALUES (1, zeroblob(900))")
        db.execute("REPLACE INTO squeal_result VALUES ('clusters', 1, 1, zeroblob(16))")
        db.execute("REPLACE INTO squeal_terms VALUES (1, zeroblob(16))")
        db.execute("INSERT INTO squeal_text_space VALUES (zeroblob(32), zeroblob(16))")
    web = connect(offline=True)
    for table in ("squeal_sketch", "squeal_result", "squeal_terms", "squeal_snapshot"):
        assert web.execute(f"SELECT count(*) FROM {table}").fetchall() == [(0,)]


def test_the_lake_helper(answers, connect, tmp_path):
    web = connect(helpers="lake", lake=tmp_path / "web.lake", offline=True)
    found = web.execute("SELECT source_url, anchor FROM rlink WHERE dest_url = 'a.test/2' ORDER BY 1").fetchall()
    assert found == [("http://a.test/", "Two"), ("http://a.test/1", "Later")]
    assert [result.url for result in web.search("Café 川")] == ["http://a.test/"]


class TestOnSpark:
    pytestmark = ON_SPARK

    def test_the_lake(self, answers, open_lake, tmp_path):
        check(open_lake(tmp_path / "web.lake", offline=True), answers["lake"])
