"""Check links, and repair them."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from squeal.connection.arguments import PathLike, listed
from squeal.connection.base import BaseConnection
from squeal.language.listener import Listener

if TYPE_CHECKING:
    from squeal.apps.check.records import CheckResult

MIN_CONFIDENCE = 0.9

MAX_PAGES = 20_000  # of a site


class CheckMethods(BaseConnection):
    def check(
        self,
        targets: PathLike | Iterable[PathLike],
        *,
        root: PathLike | None = None,
        ignore: str | Iterable[str] = (),
        baseline: PathLike | None = None,
        update_baseline: bool = False,
        fix: bool = False,
        write: bool = False,
        min_confidence: float = MIN_CONFIDENCE,
        max_pages: int = MAX_PAGES,
        listener: Listener | None = None,
    ) -> CheckResult:
        """Check the links in files, folders and sites. `fix` makes a patch for the files, and `write` applies it."""
        from squeal.apps.check.checker import Checker
        from squeal.apps.check.records import Options

        given = [targets] if isinstance(targets, str | os.PathLike) else targets
        options = Options(
            root=Path(root) if root else None,
            ignore=listed(ignore),
            baseline=Path(baseline) if baseline else None,
            update_baseline=update_baseline,
            fix=fix,
            write=write,
            min_confidence=min_confidence,
            max_pages=max_pages,
        )
        return self._perform(
            lambda context: Checker(context, [os.fspath(target) for target in given], options).run(),
            listener,
            may_be_partial=True,
        )
