"""`squeal login`."""

from __future__ import annotations

import select
import sys

from squeal.cli.command import Run, command
from squeal.cli.terminal import say
from squeal.connection import Connection


@command(Connection.login, without=("until",))
def login(run: Run, forget: bool = False) -> None:
    if not forget:
        say("Sign in in the browser. Then close its window, or press Enter here.")
    path = run.call(run.web.login, until=_was_enter_pressed)
    say(f"The session in {path} is deleted." if forget else f"The session is kept in {path}; --forget deletes it.")


def _was_enter_pressed() -> bool:
    """Look without waiting, so that no reader is left to take a later line."""
    if sys.platform == "win32":
        import msvcrt

        return msvcrt.kbhit() and msvcrt.getwch() == "\r"
    try:
        return bool(select.select([sys.stdin], [], [], 0)[0] and sys.stdin.readline())
    except (OSError, ValueError, TypeError):  # the input is closed
        return False
