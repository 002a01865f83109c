import os
import signal

import pytest

from squeal.document.isolation import CRASHED
from squeal.document.worker import in_worker
from squeal.errors import OperationalError


def die(name):
    os.kill(os.getpid(), signal.Signals[name.decode()])


@pytest.fixture(autouse=True)
def _importable_tests(monkeypatch, pytestconfig):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath), prepend=os.pathsep)


def test_a_crash_is_blamed_on_the_body():
    with pytest.raises(ChildProcessError, match=CRASHED):
        in_worker(die, b"SIGSEGV")


def test_a_stop_from_outside_is_not():
    with pytest.raises(OperationalError, match="stopped from outside"):
        in_worker(die, b"SIGTERM")
