"""Find the archives of an import on the driver, and get a local copy of each on an executor."""

from __future__ import annotations

import gzip
import re
import shutil
import time
import urllib.request
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError

from squeal import urls
from squeal.document.files import GZIP, Unreadable, decode
from squeal.errors import DataError, ProgrammingError
from squeal.formats.lake.files import arrow_file_system, is_uri
from squeal.settings import Settings
from squeal.temporary import temporary_folder

COMMON_CRAWL = "https://data.commoncrawl.org/"

_ARCHIVE = re.compile(r"\.(w?arc|wat|wacz)(\.gz)?\Z", re.IGNORECASE)
_LIST = re.compile(r"\.(paths|txt)(\.gz)?\Z", re.IGNORECASE)
_WAITS = (2, 10, 60)  # seconds; Common Crawl answers 503 when it is busy


def list_sources(given: Iterable[str], base: str | None, settings: Settings) -> dict[str, str]:
    """Map each archive's path or URI to what identifies it, so that a file that has changed is read again."""
    sources = [source for name in given for source in _expanded(name, base, settings)]
    if not sources:
        raise DataError("there is no WARC or WAT file to read")
    if not settings.uses_network and (remote := next(filter(urls.is_http, sources), None)):
        raise ProgrammingError(f"{remote} is on the Web, but offline is set")
    return {source: source if is_uri(source) else _identity(Path(source)) for source in sources}


def _expanded(name: str, base: str | None, settings: Settings) -> list[str]:
    path = Path(name).expanduser().absolute()
    if not is_uri(name) and path.is_dir():
        return [str(found) for found in sorted(path.rglob("*")) if _ARCHIVE.search(found.name) and found.is_file()]
    source = name if is_uri(name) else str(path)
    if not _LIST.search(name):
        return [source]
    try:
        with local_copy(source, settings) as copy:
            data = copy.read_bytes()
        text = decode(gzip.decompress(data) if data.startswith(GZIP) else data)
    except (OSError, EOFError, Unreadable) as error:
        raise DataError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from None
    lines = [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")]
    return [_resolved(line, base, source) for line in lines]


def _resolved(line: str, base: str | None, listing: str) -> str:
    if is_uri(line) or Path(line).is_absolute():
        return line
    root = base or (COMMON_CRAWL if line.startswith("crawl-data/") else re.sub(r"[^/\\]*$", "", listing))
    return f"{root.rstrip('/')}/{line}" if is_uri(root) else str(Path(root, line).expanduser().absolute())


def _identity(path: Path) -> str:
    try:
        facts = path.stat()
    except OSError as error:
        raise DataError(f"cannot read {path}: {error.strerror}") from None
    return f"{path} {facts.st_size} {facts.st_mtime_ns}"


def known_size(source: str) -> int:
    """Return the bytes in a source, or 0 if only a request could tell, or if reading it is going to fail."""
    with suppress(OSError):
        return 0 if is_uri(source) else Path(source).stat().st_size
    return 0


@contextmanager
def local_copy(source: str, settings: Settings) -> Iterator[Path]:
    if not is_uri(source):
        yield Path(source)
        return
    with temporary_folder() as folder:
        path = folder / "archive"
        if urls.is_http(source):
            _download(source, path, settings)
        else:
            system, remote = arrow_file_system(source)
            with system.open_input_stream(remote, compression=None) as stream, path.open("wb") as file:
                shutil.copyfileobj(stream, file)
        yield path


def _download(url: str, path: Path, settings: Settings) -> None:
    """Stream a file to disk. Squeal's own client would hold it in memory, and give the whole of it one time-out."""
    if not settings.uses_network:
        raise OSError("offline is set")
    proxies = dict.fromkeys(("http", "https"), settings.proxy) if settings.proxy else None
    opener = urllib.request.build_opener(urllib.request.ProxyHandler(proxies))
    request = urllib.request.Request(url, headers={"User-Agent": settings.user_agent})
    for wait in (*_WAITS, None):
        try:
            with opener.open(request, timeout=settings.timeout) as response, path.open("wb") as file:
                shutil.copyfileobj(response, file)
                if response.length:
                    raise ConnectionError("the download was cut short")
            return
        except (OSError, HTTPException) as error:
            if wait is None or (isinstance(error, HTTPError) and error.code < 500 and error.code != 429):
                raise OSError(str(error).replace(": ", " ")) from None
            time.sleep(wait)
