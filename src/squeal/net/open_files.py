"""How many sockets there may be, given the system's limit on a process's open files. On macOS that starts at 256."""

from __future__ import annotations

import os
import sys

_MOST_IDLE = 2048  # one for each host that a crawl serves at once, by default


def busy_socket_limit() -> int:
    return max(1, _open_file_limit() // 2)


def idle_socket_limit() -> int:
    return min(_MOST_IDLE, _open_file_limit() // 4)


def _open_file_limit() -> int:
    limit = os.sysconf("SC_OPEN_MAX") if hasattr(os, "sysconf") else -1
    return limit if limit > 0 else sys.maxsize
