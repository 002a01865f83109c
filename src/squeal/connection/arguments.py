"""Parameters that several operations share, and conversions of their values."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from squeal.connection.operation import Arg
from squeal.crawl.scope import SCOPES

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]
Texts = str | Iterable[str]

Limit = Annotated[int, Arg("pages to show", least=1, short="-n")]
Encoding = Annotated[str | None, Arg("default: detected", "E")]
MinConfidence = Annotated[float, Arg("of a repair", "P")]
MIN_CONFIDENCE = 0.9  # chosen by judgement: at this confidence, nine repairs in ten should be right

# A crawl on Spark takes these too.
CrawlLimit = Annotated[int | None, Arg("stop after this many; running it again takes N more", least=1)]
Include = Annotated[Texts, Arg("follow only URLs in which one of these occurs", "REGEX")]
Exclude = Annotated[Texts, Arg("follow no URL in which this occurs", "REGEX")]
IgnoreNofollow = Annotated[bool, Arg("follow links that are marked nofollow too")]
IgnoreTraps = Annotated[bool, Arg("follow links that look like a trap too")]
Restart = Annotated[bool, Arg("begin again, instead of going on with the same unfinished crawl")]
SCOPE = Arg("the seeds' folders, hosts or sites, or anywhere (default: host)", choices=SCOPES)
DEPTH = Arg("follow at most this many links from a seed", least=0)


def listed(values: Texts) -> tuple[str, ...]:
    return (values,) if isinstance(values, str) else tuple(values)


def listed_paths(given: Paths) -> list[str]:
    """Return the paths as text, because `Path` would spoil a URL among them."""
    return [os.fspath(path) for path in ([given] if isinstance(given, str | os.PathLike) else given)]


def optional_path(path: PathLike | None) -> Path | None:
    return Path(path) if path else None
