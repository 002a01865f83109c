"""Run git to read a repository that may not be trusted."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

from squeal.errors import DataError

_MAX_SECONDS = 60
# A repository's own settings must not make git run a program, use the network or change the form of its output.
_SETTINGS = (
    "core.fsmonitor=false",
    "log.showSignature=false",
    "protocol.allow=never",
    "diff.relative=false",
    "color.ui=never",
)
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1"}
NO_DIFF_PROGRAMS = ("--no-ext-diff", "--no-textconv")  # which every `diff` and `log` must be given


def run_git(folder: Path, *arguments: str) -> str:
    """Return git's output. Raises DataError if it fails."""
    command = ["git", "-C", str(folder), *(word for setting in _SETTINGS for word in ("-c", setting)), *arguments]
    try:
        done = subprocess.run(
            command, capture_output=True, env=os.environ | _ENVIRONMENT, timeout=_MAX_SECONDS, check=False
        )
    except OSError:
        raise DataError("git cannot be run") from None
    except subprocess.TimeoutExpired:
        raise DataError(f"git took more than {_MAX_SECONDS} seconds") from None
    if done.returncode:
        raise DataError(os.fsdecode(done.stderr).strip().partition("\n")[0])
    return os.fsdecode(done.stdout)
