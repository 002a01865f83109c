"""Refuses every connection and name look-up beyond loopback.

The tests put this folder on PYTHONPATH, so Python also loads it in each subprocess. Squeal turns network
errors into rows, so a refusal is logged as well, and `conftest.py` fails the test that caused it.
"""

import ipaddress
import os
import sys
from pathlib import Path

LOG_VARIABLE = "LOOPBACK_GUARD_LOG"


def is_loopback(host):
    if isinstance(host, bytes):
        host = host.decode()
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _check(event, arguments):
    if not event.startswith("socket."):
        return
    if event in ("socket.connect", "socket.sendto", "socket.sendmsg", "socket.bind"):
        if not isinstance(arguments[1], tuple):
            return  # a Unix socket
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = arguments[0]
    elif event == "socket.getnameinfo":
        host = arguments[0][0]
    else:
        return
    if not is_loopback(host):
        if log := os.environ.get(LOG_VARIABLE):
            with Path(log).open("a") as file:
                file.write(f"{event} {host}\n")
        raise PermissionError(f"tests stay on loopback: {event} {host}")


sys.addaudithook(_check)
os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime would send it from native code, which the hook does not see
