import subprocess
import sys
import tempfile
from contextlib import contextmanager

import pytest

import squeal
from squeal.temporary import temporary_folder

# Stops where the finished draft would get its name, until a line comes.
PAUSED_EXPORT = """
import pathlib, sys, squeal

def pausing(move):
    return lambda *paths: (print(flush=True), input(), move(*paths))

pathlib.Path.replace, pathlib.Path.rename = pausing(pathlib.Path.replace), pausing(pathlib.Path.rename)
squeal.connect(sys.argv[1], offline=True).export(sys.argv[2])
"""


@contextmanager
def paused(program, *arguments):
    command = [sys.executable, "-c", program, *arguments]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        yield process


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


def names(folder):
    return {path.name for path in folder.iterdir()}


@pytest.mark.parametrize("name", ["a.warc.gz", "a.lake"])
def test_the_next_export_removes_what_a_killed_one_left(web, tmp_path, out, name):
    with paused(PAUSED_EXPORT, tmp_path / "other.db", out / name) as process:
        process.kill()
    assert names(out) - {name}
    (out / ".squeal-notes.tmp").write_text("the user's own")
    web.export(out / name)
    assert names(out) == {name, ".squeal-notes.tmp"}


def test_an_export_that_still_runs_keeps_its_file(web, tmp_path, out):
    with paused(PAUSED_EXPORT, tmp_path / "other.db", out / "a.warc") as process:
        web.export(out / "b.gexf")
        process.communicate(b"\n")
    assert (process.returncode, names(out)) == (0, {"a.warc", "b.gexf"})


def test_a_private_folder_outlives_neither_its_use_nor_for_long_its_process(out, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(out))
    monkeypatch.setattr(tempfile, "tempdir", str(out))
    program = "from squeal.temporary import *\nwith temporary_folder(): print(flush=True), input()"
    with paused(program) as process:
        process.kill()
    assert names(out)
    with temporary_folder() as folder, temporary_folder():
        (folder / "file").write_text("in use")
        assert folder.stat().st_mode & 0o777 == 0o700
    assert not names(out)


def test_a_missing_folder_is_not_made(web, out):
    with pytest.raises(squeal.OperationalError, match="no such file or directory"):
        web.export(out / "missing" / "a.warc")
    assert not names(out)
