"""The settings. Each field of `Settings` is a flag, a variable, a config key, a keyword and a row of the docs."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import Any

import platformdirs

from squeal.errors import ProgrammingError, did_you_mean
from squeal.permissions import Permission
from squeal.sites import Pairs, Site, expand, names_variable, parse_headers, parse_sites
from squeal.version import __version__

DEFAULT_MAX_FETCHES = 1000  # unless it is given. A check of bookmarks must be able to tell.

_SECONDS = {"": 1, "ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400, "w": 604800}
_BYTES = {"": 1, "b": 1} | {
    prefix + suffix: base**power
    for power, prefix in enumerate("kmg", 1)
    for suffix, base in (("", 1000), ("b", 1000), ("ib", 1024))
}
_MAX_PAGE = 500_000_000  # half of the largest value that SQLite stores
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
PEER_PORT = 8996
MAX_PEER_DEADLINE = 60  # seconds


def _quantity(value: object, units: Mapping[str, float], example: str) -> float:
    match = re.fullmatch(r"\s*(\d+\.?\d*(?:e-?\d+)?|\.\d+)\s*([a-z]*)\s*", str(value).lower())
    if not match or match[2] not in units or not math.isfinite(float(match[1])):
        raise ValueError(f"expected {example}")
    return float(match[1]) * units[match[2]]


def duration(value: object) -> float:
    if isinstance(value, timedelta):
        value = value.total_seconds()
    return _quantity(value, _SECONDS, "a duration such as 0.5, 30s, 10m, 24h or 7d")


def positive_duration(value: object) -> float:
    if not (seconds := duration(value)):
        raise ValueError("expected more than 0")
    return seconds


def _size(value: object) -> int:
    size = int(_quantity(value, _BYTES, "a size such as 30000, 500k or 10MB"))
    if not 0 < size <= _MAX_PAGE:
        raise ValueError("expected 1 byte to 500MB")
    return size


def _at_least(minimum: int) -> Callable[[object], int]:
    def parse(value: object) -> int:
        if not re.fullmatch(r"\d[\d_]*", str(value).strip()) or int(str(value)) < minimum:
            raise ValueError(f"expected a whole number of {minimum} or more")
        return int(str(value))

    return parse


def boolean(value: object) -> bool:
    word = str(value).strip().lower()
    if word not in ("1", "true", "yes", "on", "0", "false", "no", "off"):
        raise ValueError("expected true or false")
    return word in ("1", "true", "yes", "on")


def time_or_end_of_day(value: object) -> datetime:
    """Parse a time, in UTC unless it names a zone. A date alone means the end of that day, and `7d` a week ago."""
    text = str(value).strip()
    if isinstance(value, timedelta) or re.fullmatch(r"[\d.]{1,6} ?(?:s|m|min|h|d|w)", text):
        return datetime.fromtimestamp(max(0, datetime.now(UTC).timestamp() - duration(value)), UTC)
    try:
        return datetime.combine(date.fromisoformat(text), time.max, UTC)
    except ValueError:
        pass
    try:
        parsed = datetime.fromisoformat(text)
    except ValueError:
        raise ValueError(
            "expected a date or time such as 2026-03-01 or '2026-03-01 14:30', or an age such as 7d"
        ) from None
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)


def time_or_start_of_day(value: object) -> datetime:
    """Parse a time as `time_or_end_of_day` does, except that a date alone means the start of that day."""
    try:
        return datetime.combine(date.fromisoformat(str(value).strip()), time.min, UTC)
    except ValueError:
        return time_or_end_of_day(value)


def _render_mode(value: object) -> str:
    if (mode := str(value).strip().lower()) not in ("never", "auto", "always"):
        raise ValueError("expected never, auto or always")
    return mode


def _path(value: object) -> Path:
    if not isinstance(value, str | os.PathLike) or not str(value):
        raise ValueError("expected the path of a file")
    return Path(value).expanduser()


def _location(value: object) -> str:
    if not isinstance(value, str | os.PathLike) or not str(value):
        raise ValueError("expected a folder, or a URI such as s3a://bucket/lake")
    return str(value)


def _model(value: object) -> str:
    if not isinstance(value, str | os.PathLike) or not str(value).strip():
        raise ValueError(f"expected a name on the hub such as {DEFAULT_MODEL}, a folder, or none")
    return str(value).strip()


def _names(value: object) -> tuple[str, ...]:
    names = value if isinstance(value, list | tuple) else str(value).split(",")
    return tuple(dict.fromkeys(filter(None, (str(name).strip().lower() for name in names))))


def _proxy(value: object) -> str:
    text = str(value).strip()
    url = text if "://" in text else f"http://{text}"
    if not re.fullmatch(r"https?://[^\s/]+/?", url, re.IGNORECASE):
        raise ValueError("expected an HTTP proxy such as http://127.0.0.1:3128")
    return url


def _header_text(value: object) -> str:
    text = str(value).strip()
    if not text or not text.isprintable():
        raise ValueError("expected one line of text")
    return text


def _base_url(value: object) -> str:
    from squeal import urls

    url = urls.normalize(str(value), keep_password=True)
    if url is None or not urls.is_http(url) or "?" in url:
        raise ValueError("expected an HTTP or HTTPS URL without a query, such as http://127.0.0.1:8888")
    return url.rstrip("/")


def _host_name(value: object) -> str:
    if not re.fullmatch(r"[a-z0-9-]+(\.[a-z0-9-]+)+", name := str(value).strip().lower()):
        raise ValueError("expected a host name such as superuser.com")
    return name


def peer_address(value: object) -> str:
    """Parse a peer's `scheme://host[:port]`, with nothing else that could carry a secret or lead the key elsewhere.

    Unless they are given, the port is the peers' own, and the scheme is HTTPS beyond this machine.
    """
    from squeal import urls

    text = str(value).strip()
    if "://" not in text and not re.search(r":\d+/?$", text):
        text = f"{text.removesuffix('/')}:{PEER_PORT}"
    if "://" not in text and not re.match(r"(localhost|127(\.\d+){3}|\[::1\]):", text, re.IGNORECASE):
        text = f"https://{text}"
    url = urls.normalize_http(text) if len(text) <= 270 and text.isprintable() and "@" not in text else None
    if url is None or url != f"{urls.origin(url)}/" or len(url) > 270:
        raise ValueError("expected a host and port such as https://lab.example.org:8996, without a path or password")
    return urls.origin(url)


def _peer_addresses(value: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(peer_address, _names(value))))


def _hosts(value: object) -> tuple[str, ...]:
    from squeal import urls

    return tuple(urls.host(address) or "" for address in _peer_addresses(value))


def _peer_key(value: object) -> str:
    if not re.fullmatch(r"[!-~]{16,200}", key := str(value).strip()):
        raise ValueError("expected 16 to 200 ASCII characters without spaces; squeal peer key makes one")
    return key


def _up_to(maximum: int, parse: Callable[[object], float]) -> Callable[[object], float]:
    def checked(value: object) -> float:
        if (number := parse(value)) > maximum:
            raise ValueError(f"expected {maximum} at most")
        return number

    return checked


_SITE_SETTINGS: dict[str, Callable[[object], Any]] = {"delay": duration, "render": _render_mode}


def _sites(value: object) -> tuple[Site, ...]:
    sites = parse_sites(value)
    for site in sites:
        for name in _SITE_SETTINGS:
            if (text := getattr(site, name)) is not None and not names_variable(text):
                _site_value(site, name)
    return sites


def _site_value(site: Site, name: str) -> Any:
    try:
        return _SITE_SETTINGS[name](expand(getattr(site, name), site.title))
    except ValueError as error:
        raise ProgrammingError(f"bad value for {name} in {site.title}: {error}") from None


def _setting(default: Any, parse: Callable[[object], Any], shown: str, meaning: str, *, secret: bool = False) -> Any:
    return field(default=default, repr=not secret, metadata={"parse": parse, "shown": shown, "meaning": meaning})


def _helper_url(default: str | None, meaning: str) -> Any:
    return _setting(default, _base_url, default or "none", meaning, secret=True)  # a URL may hold a password


def _helper_key(meaning: str) -> Any:
    return _setting(None, _header_text, "none", meaning, secret=True)


@dataclass(frozen=True)
class Settings:
    db: Path | None = _setting(None, _path, "web.db in your data folder", "the store")
    max_age: float | None = _setting(
        None,
        duration,
        "24h",
        "older pages are revalidated; 0 means always. Imported pages expire only if set",
    )
    offline: bool = _setting(False, boolean, "off", "use no network, and stored pages of any age")
    as_of: datetime | None = _setting(
        None,
        time_or_end_of_day,
        "now",
        "read the store as it was at this time (UTC) or at the end of this day; offline",
    )
    max_fetches: int | None = _setting(
        None, _at_least(0), str(DEFAULT_MAX_FETCHES), "pages that one statement may fetch"
    )
    max_searches: int = _setting(20, _at_least(0), "20", "requests to outside helpers for one statement")
    strict: bool = _setting(False, boolean, "off", "make an unbound relation an error")
    require_ok: bool = _setting(False, boolean, "off", "make the answer partial if a page that it reads is unusable")
    allow_partial: bool = _setting(False, boolean, "off", "accept a partial answer, and keep writes from one")
    allow_private: bool = _setting(False, boolean, "off", "fetch private addresses that you did not write")
    confined: bool = _setting(False, boolean, "off", "refuse statements that could read or write files")
    delay: float | None = _setting(
        None,
        duration,
        "0.5s; none for loopback",
        "time between requests to a host; a longer Crawl-delay wins",
    )
    per_host: int = _setting(2, _at_least(1), "2", "requests in flight to one host")
    concurrency: int = _setting(256, _at_least(1), "256", "requests in flight in all")
    timeout: float = _setting(30.0, positive_duration, "30s", "time allowed for a whole response")
    max_wait: float = _setting(20.0, duration, "20s", "time lost to one slow host, for pages that are only evidence")
    maxpage: int = _setting(10_000_000, _size, "10MB", "largest body, after decompression")
    render: str = _setting(
        "never", _render_mode, "never", "`auto` runs the scripts of pages that are empty without them; `always` of all"
    )
    wait_for: str | None = _setting(None, _header_text, "none", "render, and wait until this CSS selector matches")
    load_more: int = _setting(
        0,
        _up_to(1000, _at_least(0)),
        "0",
        'render, and scroll, or press "load more" or "next", up to so many times',
    )
    more_button: str | None = _setting(None, _header_text, "by its words", "CSS selector of the button for load-more")
    browser_path: Path | None = _setting(None, _path, "Chrome, Edge or Chromium", "the browser to render with")
    tabs: int = _setting(4, _up_to(64, _at_least(1)), "4", "pages that are rendered at once")
    send_header: Pairs = _setting(
        (), parse_headers, "none", "'Name: value', sent only to the hosts that you write; repeatable", secret=True
    )
    cookies: Path | None = _setting(None, _path, "none", "a cookies.txt file; each goes to its own site", secret=True)
    sites: tuple[Site, ...] = _setting((), _sites, "none", "headers, cookies, delay and render for each site; no flag")
    model: str | None = _setting(
        None,
        _model,
        f"{DEFAULT_MODEL} with the extra `embeddings`",
        "the embedding model: a name on the Hugging Face hub, a folder, or `none`",
    )
    helpers: tuple[str, ...] = _setting(
        ("local", "wikipedia", "hackernews", "wayback"),
        _names,
        "local,wikipedia,hackernews,wayback",
        "sources of search results, backlinks and snapshots",
    )
    tolinks: int = _setting(50, _at_least(1), "50", "results asked of each outside helper")
    proxy: str | None = _setting(
        None, _proxy, "the usual proxy variables", "send every request through this", secret=True
    )
    user_agent: str = _setting(
        f"Squeal/{__version__}",
        _header_text,
        "Squeal/VERSION",
        "its first word is matched against robots.txt",
    )
    contact: str | None = _setting(None, _header_text, "none", "your URL or email, added to the user agent")
    wikipedia_url: str = _helper_url("https://en.wikipedia.org/w/api.php", "the api.php of any MediaWiki")
    hackernews_url: str = _helper_url("https://hn.algolia.com/api/v1", "the Hacker News search API")
    wayback_url: str = _helper_url("https://web.archive.org", "the Wayback Machine")
    marginalia_url: str = _helper_url("https://api2.marginalia-search.com", "the Marginalia API")
    marginalia_key: str | None = _helper_key("your Marginalia key, in place of the shared one")
    searxng_url: str | None = _helper_url(None, "your SearXNG instance")
    brave_url: str = _helper_url("https://api.search.brave.com/res/v1", "the Brave Search API")
    brave_key: str | None = _helper_key("your Brave Search key")
    stackexchange_url: str = _helper_url("https://api.stackexchange.com/2.3", "the Stack Exchange API")
    stackexchange_key: str | None = _helper_key("your Stack Exchange key, for a larger quota")
    stackexchange_site: str = _setting(
        "stackoverflow.com", _host_name, "stackoverflow.com", "the Stack Exchange site to search"
    )
    lake: str | None = _setting(None, _location, "none", "a lake's folder or URI, for `cluster` and the lake helper")
    commoncrawl_url: str = _helper_url("https://index.commoncrawl.org", "the Common Crawl index")
    peers: tuple[str, ...] = _setting(
        (), _peer_addresses, "none", "addresses of colleagues' Squeals, which get the key"
    )
    peer_key: str | None = _setting(None, _peer_key, "none", "the key that your group of peers shares", secret=True)
    peer_ca: Path | None = _setting(None, _path, "the system's", "PEM certificates that vouch for HTTPS peers")
    peer_hosts: tuple[str, ...] = _setting((), _hosts, "none", "private hosts that peers may be asked about")
    peer_deadline: float = _setting(
        5.0, _up_to(MAX_PEER_DEADLINE, positive_duration), "5s", "time allowed for the peers' answer to one question"
    )
    peer_neighbours: int = _setting(5, _up_to(50, _at_least(1)), "5", "peers to which each query is sent or passed on")

    @property
    def store_path(self) -> Path:
        return self.db or data_folder() / "web.db"

    @property
    def uses_network(self) -> bool:
        return not self.offline and self.as_of is None

    @property
    def denied(self) -> frozenset[Permission]:
        """The user's own connection is denied nothing. See `restricted`."""
        return frozenset()

    def for_site(self, name: str, url: str) -> Any:
        """Return `delay` or `render` for a URL: from the most specific section of `sites` that has it, if one does."""
        site = next((site for site in self.sites if getattr(site, name) is not None and site.covers(url)), None)
        return _site_value(site, name) if site else getattr(self, name)


@dataclass(frozen=True)
class _Restricted(Settings):
    _denied: frozenset[Permission] = frozenset()  # no setting, so that no variable or file can lift it

    @property
    def denied(self) -> frozenset[Permission]:
        return self._denied


def restricted(settings: Settings, granted: Iterable[Permission] = ()) -> Settings:
    """Return settings for a caller that is not trusted, which has only these permissions and `allow-private` if set."""
    denied = set(Permission).difference(granted)
    if settings.allow_private:
        denied.discard(Permission.PRIVATE)
    values = {setting.name: getattr(settings, setting.name) for setting in fields(Settings)}
    values["allow_private"] = Permission.PRIVATE not in denied
    if Permission.LOGINS in denied:
        values |= {"send_header": (), "cookies": None}
    return _Restricted(**values, _denied=frozenset(denied))


def data_folder() -> Path:
    return platformdirs.user_data_path("squeal", appauthor=False)


def config_path() -> Path:
    return platformdirs.user_config_path("squeal", appauthor=False) / "config.toml"


def load_settings(**given: object) -> Settings:
    """Combine `given` (None counts as absent), then SQUEAL_* variables, then config.toml, then the defaults."""
    values = parse_settings(_read_config(), f"{config_path()}: ")
    for setting in fields(Settings):
        variable = f"SQUEAL_{setting.name.upper()}"
        if os.environ.get(variable):
            values |= parse_settings({setting.name: os.environ[variable]}, f"{variable}: ")
    return Settings(**values | parse_settings(given))


def parse_settings(values: Mapping[str, object], origin: str = "") -> dict[str, Any]:
    known = {setting.name: setting for setting in fields(Settings)}
    parsed = {}
    for key, value in values.items():
        name = key.replace("-", "_")
        if name not in known:
            raise ProgrammingError(f"{origin}no such setting: {key}{did_you_mean(name, known)}")
        if value is None:
            continue
        try:
            parsed[name] = known[name].metadata["parse"](value)
        except ValueError as error:
            raise ProgrammingError(f"{origin}bad value for {name.replace('_', '-')}: {error}") from None
    return parsed


def _read_config() -> dict[str, object]:
    path = config_path()
    if not path.is_file():
        return {}
    import tomllib

    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise ProgrammingError(f"{path}: {error}") from None
