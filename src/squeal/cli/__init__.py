"""The `squeal` command. Each module here reads arguments, calls the connection and shows what comes back."""

from squeal.cli.app import main, start

__all__ = ["main", "start"]
