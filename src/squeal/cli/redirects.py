"""The presenter for `redirects`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

from squeal import urls
from squeal.cli.command import Run, command
from squeal.connection import Connection
from squeal.connection.operation import Arg
from squeal.formats.redirect_maps import FORMATS
from squeal.wording import counted


@command(Connection.redirects)
def redirects(
    run: Run,
    url: str,
    format: Annotated[str, Arg("of the map", choices=FORMATS)] = "csv",
    old: Annotated[Path | None, Arg("more old addresses: a list or table of URLs or paths, or a sitemap")] = None,
) -> int:
    from squeal.formats.seeds import read_seeds

    found = run.call(run.web.redirects, old=read_seeds(old, urls.origin(urls.web_url(url))) if old else ())
    sys.stdout.buffer.write(found.text(format).encode())
    sure = sum(redirect.is_sure for redirect in found.redirects)
    lost = sum(redirect.new_url is None for redirect in found.redirects)
    counts = f"{counted(sure, 'redirect')}, {len(found.redirects) - sure - lost:,} unsure, {lost:,} without a guess"
    run.report.tell(f"{counts}; {run.report.page_counts}, {run.report.elapsed}")
    return run.report.exit_status
