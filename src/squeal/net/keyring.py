"""The credentials that a connection has, from its settings and the saved logins. Each is read at its first use."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from squeal import urls
from squeal.errors import Error
from squeal.net import logins
from squeal.net.secrets import is_distinctive, is_secret_name, secrets_in
from squeal.permissions import Permission
from squeal.settings import Settings, config_path
from squeal.sites import Pairs, Site, expand, expand_cookies, expand_pairs

if TYPE_CHECKING:
    from squeal.net.jar import Cookie, Jar

_SESSION_NAME = re.compile(r"sess|sid$", re.IGNORECASE)
_PREFERENCE = re.compile(r"accept.*|user-agent|referer|origin|from|dnt|cache-control|pragma|sec-.*", re.IGNORECASE)


@dataclass(frozen=True, eq=False, repr=False)
class Credential:
    """Secrets that go to the same places, and so are sent or withheld together."""

    covers: Callable[[str], bool]
    remedy: str  # what the user does when it no longer works
    headers: Pairs = ()
    cookies: Sequence[Cookie] = ()  # as they were given
    local_storage: logins.LocalStorage = field(default_factory=dict)
    passwords: Sequence[str] = ()  # the one in a URL, which is sent from there, and its form in the header

    @cached_property
    def jar(self) -> Jar:
        """The cookies as the site has renewed them since."""
        from squeal.net.jar import Jar

        return Jar(self.cookies)

    @cached_property
    def identity(self) -> str:
        """A text that changes when the user gives other secrets, and not when the site renews them."""
        cookies = sorted((cookie.name, cookie.path, cookie.value, cookie.expires or 0) for cookie in self.cookies)
        headers = sorted((name.lower(), value) for name, value in self.headers)
        source = self.remedy if headers else None  # the same header from elsewhere reaches other servers
        return repr((headers, source, cookies, self.local_storage, self.passwords))

    @property
    def signs_in(self) -> bool:
        """Whether this may identify an account. A header such as `Accept-Language` does not."""
        return not self.headers or not all(_PREFERENCE.fullmatch(name) for name, _ in self.headers)

    @property
    def has_expired(self) -> bool:
        """Whether its cookies have expired, all or one that looks like a secret, or the site deleted a session's."""
        cookies = list(self.jar) if self.cookies else []
        sessions = {cookie.name for cookie in self.cookies if _SESSION_NAME.search(cookie.name)}
        if sessions and all(cookie.is_expired for cookie in cookies if cookie.name in sessions):
            return True
        expired = [cookie for cookie in self.cookies if cookie.is_expired and cookie in cookies]
        return bool(expired) and (len(expired) == len(cookies) or any(map(_is_secret, expired)))

    def secrets(self) -> list[str]:
        """Return the texts that may let their bearer in, and that can be told from a page's own words."""
        cookies = {*self.cookies, *self.jar} if self.cookies else ()
        in_cookies = [secret for cookie in cookies for secret in secrets_in(cookie.value, _is_secret(cookie))]
        return [*self._lasting_secrets, *in_cookies]

    @cached_property
    def _lasting_secrets(self) -> list[str]:
        named = [item for items in self.local_storage.values() for item in items.items()]
        for name, value in self.headers:
            is_cookie = name.lower() == "cookie"
            values = [pair.partition("=")[2].strip() for pair in value.split(";")] if is_cookie else [value]
            named += [(name, each) for each in values]
        found = [secret for name, value in named for secret in secrets_in(value, is_secret_name(name))]
        return [*found, *filter(is_distinctive, self.passwords)]


class _Source(NamedTuple):
    root: str
    covers: Callable[[str], bool]
    read: Callable[[], list[Credential]]


class Keyring:
    """Holds what belongs to sites. Headers given by flag belong to a statement's hosts: see `pages/credentials.py`."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._versions: object = None
        self._is_checked = False
        self._sources: list[_Source] = []
        self._read: dict[_Source, list[Credential]] = {}
        self._from_file: dict[str | None, list[Credential]] | None = None  # by site

    def begin(self) -> None:
        """Start a job, which sees the files as they now are. Renewed cookies stay unless one of those has changed."""
        self._is_checked = False

    @property
    def is_empty(self) -> bool:
        self._check_files()
        return not self._sources and not self._settings.cookies

    def at(self, url: str) -> list[Credential]:
        """Return the credentials that cover a URL, the most specific last."""
        if self.is_empty:
            return []
        own = [credential for source in self._sources if source.covers(url) for credential in self._of(source)]
        return [credential for credential in (*own, *self._in_file(url)) if credential.covers(url)]

    def on_site(self, url: str) -> list[Credential]:
        """Return the credentials of every server on a URL's site."""
        if self.is_empty:
            return []
        found = list(self._in_file(url))
        for source in self._sources:
            if urls.site(source.root) == urls.site(url):
                with suppress(Error):  # it is raised when that server is asked
                    found += self._of(source)
        return found

    def _check_files(self) -> None:
        if self._is_checked or Permission.LOGINS in self._settings.denied:
            return
        self._is_checked, saved = True, logins.saved_files()
        versions = [(path, _changed_at(path)) for path in (*saved.values(), self._settings.cookies) if path]
        if versions != self._versions:
            self._versions, self._read, self._from_file = versions, {}, None
            self._sources = [_login_source(site, path) for site, path in saved.items()]
            sections = [site for site in reversed(self._settings.sites) if site.headers or site.cookies]
            self._sources += [_Source(site.root, site.covers, partial(_from_section, site)) for site in sections]

    def _of(self, source: _Source) -> list[Credential]:
        if source not in self._read:
            self._read[source] = source.read()
        return self._read[source]

    def _in_file(self, url: str) -> list[Credential]:
        if not (path := self._settings.cookies):
            return []
        if self._from_file is None:
            by_site = defaultdict(list)
            for credential in _from_file(path, lambda url: True):
                by_site[credential.cookies[0].site].append(credential)
            self._from_file = dict(by_site)
        return self._from_file.get(urls.site(url), [])


def _login_source(site: str, path: Path) -> _Source:
    root = f"http://{site}/"
    covers = partial(urls.is_under, root=root)

    def read() -> list[Credential]:
        login = logins.load(path)
        remedy = f"run squeal login {login.url}"
        stored = [
            Credential(partial(_is_at, origin), remedy, local_storage={origin: items})
            for origin, items in login.local_storage.items()
        ]
        return _by_domain(login.cookies, covers, remedy) + stored

    return _Source(root, covers, read)


def _from_section(site: Site) -> list[Credential]:
    from squeal.net.jar import Cookie

    remedy = f"renew what {site.title} of config.toml gives"
    found = [Credential(site.covers, remedy, expand_pairs(site.headers, site.title))] if site.headers else []
    if isinstance(site.cookies, str):
        path = config_path().parent / Path(expand(site.cookies, site.title)).expanduser()
        return found + _from_file(path, site.covers)
    host = urls.host(site.root) or ""
    cookies = [Cookie(name, value, host, subdomains=True) for name, value in expand_cookies(site.cookies, site.title)]
    return found + _by_domain(cookies, site.covers, remedy)


def _from_file(path: Path, within: Callable[[str], bool]) -> list[Credential]:
    from squeal.net.jar import read_cookie_file

    return _by_domain(read_cookie_file(path), within, f"sign in with your browser, and export {path} again")


def _by_domain(cookies: Iterable[Cookie], within: Callable[[str], bool], remedy: str) -> list[Credential]:
    from squeal.net.jar import Cookie

    groups: defaultdict[Cookie, list[Cookie]] = defaultdict(list)
    for cookie in cookies:
        groups[Cookie("", "", cookie.domain, cookie.subdomains, secure=cookie.secure)].append(cookie)
    return [Credential(partial(_is_for, kind, within), remedy, cookies=group) for kind, group in groups.items()]


def _is_for(cookie: Cookie, within: Callable[[str], bool], url: str) -> bool:
    return cookie.is_for_server(url) and within(url)


def _is_at(origin: str, url: str) -> bool:
    return urls.origin(url) == origin


def _is_secret(cookie: Cookie) -> bool:
    return cookie.http_only or is_secret_name(cookie.name)


def _changed_at(path: Path) -> int | None:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return None
