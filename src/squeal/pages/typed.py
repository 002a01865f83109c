"""What the user typed that a URL's normal form leaves out: a password, and the lack of a scheme."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

from squeal import urls
from squeal.net.addresses import is_loopback

_MAX_URL = 10_000  # characters; a longer value is some other text
_EXTENSIONS = (".md", ".py", ".pl", ".rs", ".sh", ".zip", ".mov")  # of files, that are top-level domains too


@dataclass
class TypedUrls:
    """The record that one job keeps, in memory only."""

    _logins: dict[str, str] = field(default_factory=dict, repr=False)  # `http://me@host` -> `http://me:secret@host`
    _hosts_without_scheme: set[str] = field(default_factory=set)

    def add(self, values: Iterable[object]) -> None:
        for value in values:
            if isinstance(value, str) and len(value) <= _MAX_URL:
                self._add(value)

    def _add(self, typed: str) -> None:
        if "@" in typed and (url := urls.normalize(typed, keep_password=True)) and urls.is_http(url):
            login = _before_path(url)
            if (shown := urls.without_password(login)) != login:
                self._logins[shown] = login
        if urls.lacks_scheme(typed) and (url := urls.normalize(typed)):
            self._hosts_without_scheme.add(urls.authority(url))

    def with_password(self, url: str) -> str:
        """Return the URL to request. A password goes only to its own origin, and with its own user name."""
        start = _before_path(url) if self._logins else ""
        return self._logins.get(start, start) + url[len(start) :]

    @property
    def has_passwords(self) -> bool:
        return bool(self._logins)

    def login_at(self, url: str) -> str | None:
        """Return the `user:password` that a request for the URL carries, if any."""
        login = self._logins.get(_before_path(url))
        return login and login.partition("://")[2].rpartition("@")[0]

    def over_https(self, url: str) -> str | None:
        """Return the HTTPS form of a URL, if its `http://` was only our guess."""
        is_guess = url.startswith("http://") and urls.authority(url) in self._hosts_without_scheme
        return urls.normalize(f"https{url[4:]}") if is_guess else None

    def may_be_folder(self, url: str) -> bool:
        """Return whether the URL's host may really be the folder that a relative reference begins with: `shop/2`."""
        host = urls.authority(url)
        return host in self._hosts_without_scheme and not {".", ":"} & set(host) and not is_loopback(host)

    def may_be_relative(self, url: str) -> bool:
        """Return whether what was typed can also be read as a relative reference, such as `README.md`."""
        host = urls.authority(url)
        is_file_name = host in self._hosts_without_scheme and host.endswith(_EXTENSIONS) and url == f"http://{host}/"
        return is_file_name or self.may_be_folder(url)


def without_user(url: str) -> str:
    """Return a normalised HTTP URL without its user name and password."""
    return f"{urls.origin(url)}{urls.path(url)}"


def with_user_of(page: str, url: str) -> str:
    """Return a normalised URL with the user name that a page's URL has, if it is at that origin and names no user."""
    own = f"{urls.origin(page)}/"
    return f"{_before_path(page)}/{url.removeprefix(own)}" if url.startswith(own) else url


def _before_path(url: str) -> str:
    return "/".join(url.split("/", 3)[:3])
