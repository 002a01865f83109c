"""The `squeal` command. app.py lists the commands, and command.py derives each from a method of the connection."""

from squeal.cli.app import main, start

__all__ = ["main", "start"]
