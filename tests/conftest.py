import os
from pathlib import Path

import pytest

from tests.guard import sitecustomize as guard
from tests.server import Server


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
        patch.setenv("PYTHONPATH", str(Path(guard.__file__).parent))
        patch.setenv(guard.LOG_VARIABLE, str(home / "guard.log"))
        yield


@pytest.fixture(autouse=True)
def guard_log():
    log = Path(os.environ[guard.LOG_VARIABLE])
    yield log
    attempts = log.read_text() if log.exists() else ""
    log.unlink(missing_ok=True)
    assert not attempts, "the test tried to leave loopback"


@pytest.fixture
def server():
    with Server() as running:
        yield running
