"""Whether a fragment is missing, allowing for those that scripts and code hosts answer."""

from __future__ import annotations

import re
from collections.abc import Container
from urllib.parse import unquote

from squeal.apps.check.records import Problem
from squeal.document.fragments import has_fragment

_IS_FOR_A_SCRIPT = re.compile(r"[!/]|L\d+(?:-L\d+)?$").match  # a route, or lines of a source file
_GITHUB_PREFIX = "user-content-"


def fragment_problem(targets: Container[str] | None, fragment: str, any_case: bool = False) -> Problem | None:
    if targets is None or has_fragment(targets, fragment) or _IS_FOR_A_SCRIPT(fragment):
        return None
    if has_fragment(targets, _GITHUB_PREFIX + fragment) or (
        any_case and unquote(fragment).lower().removeprefix(_GITHUB_PREFIX) in targets
    ):
        return None
    return Problem("missing_fragment", f"nothing there is named #{fragment}")
