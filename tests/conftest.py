import gc
import os
import signal
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

import squeal
from squeal.cli import main
from tests.cluster import FOR_FEW_ROWS, MASTER
from tests.guard import sitecustomize as guard
from tests.server import Server


def pytest_make_parametrize_id(val, argname):
    """Parallel workers must agree on the names of tests, and gzip and zip put the time into their bytes."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(autouse=True, scope="session")
def _isolated_environment(tmp_path_factory):
    """No test sees the developer's settings, store or proxy, and every subprocess is guarded."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("SQUEAL_") or name.lower().endswith("_proxy"):
                patch.delenv(name)
        for name in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"):
            patch.setenv(name, str(home))
        patch.setenv("SQUEAL_HELPERS", "local")
        patch.setenv("SQUEAL_MODEL", "none")
        patch.setenv("PYTHONPATH", str(Path(guard.__file__).parent))
        patch.setenv(guard.LOG_VARIABLE, str(home / "guard.log"))
        yield


def pytest_configure():
    """A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def guard_log():
    log = Path(os.environ[guard.LOG_VARIABLE])
    yield log
    attempts = log.read_text() if log.exists() else ""
    log.unlink(missing_ok=True)
    assert not attempts, "the test tried to leave loopback"


@pytest.fixture
def no_gc_pauses():
    """For tests of pace. A full collection stops the server's thread too, which then notes a request late."""
    gc.disable()
    yield
    gc.enable()


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def connect(server, tmp_path):
    """Opens connections to one store, for which `server` is the whole Web."""
    with ExitStack() as stack:

        def open_connection(**settings):
            settings = {"db": tmp_path / "web.db", "proxy": server.url, "delay": 0} | settings
            return stack.enter_context(squeal.connect(**settings))

        yield open_connection


@pytest.fixture
def web(connect):
    return connect()


@pytest.fixture
def cli(server, tmp_path, monkeypatch, capsys):
    """Runs the command in this process, on the same store and Web. Returns (status, stdout, stderr)."""
    monkeypatch.setenv("SQUEAL_DB", str(tmp_path / "web.db"))
    monkeypatch.setenv("SQUEAL_PROXY", server.url)
    monkeypatch.setenv("SQUEAL_DELAY", "0")
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def spark():
    """Two executor processes on loopback, which the tests' connections join."""
    from squeal.cluster.session import open_session

    session = open_session(MASTER, FOR_FEW_ROWS)
    yield session
    session.stop()


@pytest.fixture
def open_lake(spark, server, tmp_path):
    from squeal import cluster

    with ExitStack() as stack:

        def open_connection(lake=tmp_path / "lake", **settings):
            settings = {"db": tmp_path / "own.db", "proxy": server.url, "delay": 0} | settings
            return stack.enter_context(closing(cluster.connect(lake, **settings)))

        yield open_connection
