"""`squeal login`."""

from __future__ import annotations

from squeal.cli.command import Run, command
from squeal.cli.terminal import say
from squeal.connection import Connection


@command(Connection.login)
def login(run: Run, forget: bool = False) -> None:
    if not forget:
        say("Sign in in the browser. Then close its window, or press Enter here.")
    path = run.call(run.web.login)
    say(f"The session in {path} is deleted." if forget else f"The session is kept in {path}; --forget deletes it.")
