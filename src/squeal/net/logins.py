"""The sessions that `squeal login` keeps: a file for each site, outside the store, that only the user can read."""

from __future__ import annotations

import json
import secrets
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from squeal import urls
from squeal.errors import DataError
from squeal.settings import data_folder

if TYPE_CHECKING:
    from squeal.net.jar import Cookie

LocalStorage = Mapping[str, Mapping[str, str]]  # the items of each origin


@dataclass(frozen=True)
class Login:
    url: str  # where the user signed in
    cookies: Sequence[Cookie]
    local_storage: LocalStorage = field(repr=False)


def site_of(url: str) -> str:
    """Return what a login at `url` covers: the registrable domain, or just that server if the URL has a port."""
    return urls.authority(url) if urls.authority(url) != urls.host(url) else urls.site(url) or ""


def folder() -> Path:
    return data_folder() / "logins"


def saved_files() -> dict[str, Path]:
    """Return the file of each site that has a login."""
    return {unquote(path.stem): path for path in sorted(folder().glob("*.json"))}


def save(login: Login) -> Path:
    path = folder() / f"{quote(site_of(login.url), safe='')}.json"
    _write_privately(path, json.dumps(asdict(login), indent=1).encode())
    return path


def load(path: Path) -> Login:
    from squeal.net.jar import Cookie

    try:
        saved = json.loads(path.read_bytes())
        storage = {origin: dict(items) for origin, items in saved["local_storage"].items()}
        return Login(saved["url"], [Cookie(**cookie) for cookie in saved["cookies"]], storage)
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        raise DataError(f"the login in {path} cannot be read; run squeal login again, or with --forget") from None


@cache
def digest_key(place: Path) -> bytes:
    """Return the key for the digests by which the store tells credentials apart. Without it, they confirm no guess."""
    path, key = place / "digest-key", secrets.token_bytes(32)
    with suppress(OSError):  # then the key lasts for this process, and the next one fetches the pages again
        if not path.exists():
            _write_privately(path, key)
        return path.read_bytes()
    return key


def _write_privately(path: Path, contents: bytes) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.parent.chmod(0o700)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:  # which is made with mode 0600
        file.write(contents)
    Path(file.name).replace(path)
