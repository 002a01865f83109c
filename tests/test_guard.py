"""The guard is shown audit events only, so nothing is sent even if it is broken."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    "event", [("socket.connect", None, ("192.0.2.1", 80)), ("socket.getaddrinfo", "elsewhere.test", 80)]
)
def test_leaving_loopback_fails_here_and_in_subprocesses(event, guard_log):
    with pytest.raises(PermissionError):
        sys.audit(*event)
    child = subprocess.run([sys.executable, "-c", f"import sys; sys.audit(*{event!r})"], capture_output=True)
    assert b"tests stay on loopback" in child.stderr
    assert len(guard_log.read_text().splitlines()) == 2
    guard_log.unlink()
