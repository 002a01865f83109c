"""What a connection remembers from one statement to the next."""

from __future__ import annotations

from typing import Any

from squeal.language.syntax import DefFunc, DefProc
from squeal.settings import Settings

SETTING_VARIABLES = ("tolinks", "maxpage")


class Definitions:
    """Names are in lower case."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.variables: dict[str, Any] = {name: getattr(settings, name) for name in SETTING_VARIABLES}
        self.variable_hosts: dict[str, set[str]] = {}  # the hosts that the user wrote on the way to each value
        self.functions: dict[str, DefFunc] = {}
        self.procedures: dict[str, DefProc] = {}
