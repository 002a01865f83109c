"""Find where installed browsers keep their bookmarks."""

from __future__ import annotations

import configparser
import json
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from squeal.errors import DataError

_PLACES = "places.sqlite"
_FILES = ("Bookmarks", "AccountBookmarks", _PLACES, "Bookmarks.plist")
_ENCRYPTED = ("EncryptedBookmarks2", "EncryptedAccountBookmarks2")


class _Locations(NamedTuple):
    linux: str  # under ~/.config
    flatpak: str
    mac: str  # under ~/Library/Application Support
    windows: str  # under LOCALAPPDATA or APPDATA
    others: tuple[str, ...] = ()  # on Linux, under ~


_BROWSERS = {
    "brave": _Locations(
        "BraveSoftware/Brave-Browser",
        "com.brave.Browser",
        "BraveSoftware/Brave-Browser",
        "BraveSoftware/Brave-Browser/User Data",
        ("snap/brave/current/.config/BraveSoftware/Brave-Browser",),
    ),
    "chrome": _Locations("google-chrome", "com.google.Chrome", "Google/Chrome", "Google/Chrome/User Data"),
    "chromium": _Locations(
        "chromium", "org.chromium.Chromium", "Chromium", "Chromium/User Data", ("snap/chromium/common/chromium",)
    ),
    "edge": _Locations("microsoft-edge", "com.microsoft.Edge", "Microsoft Edge", "Microsoft/Edge/User Data"),
    "firefox": _Locations(
        "mozilla/firefox",
        "org.mozilla.firefox",
        "Firefox",
        "Mozilla/Firefox",
        (".mozilla/firefox", "snap/firefox/common/.mozilla/firefox", ".var/app/org.mozilla.firefox/.mozilla/firefox"),
    ),
    "opera": _Locations(
        "opera",
        "com.opera.Opera",
        "com.operasoftware.Opera",
        "Opera Software/Opera Stable",
        ("snap/opera/current/.config/opera",),
    ),
    "vivaldi": _Locations(
        "vivaldi", "com.vivaldi.Vivaldi", "Vivaldi", "Vivaldi/User Data", ("snap/vivaldi/current/.config/vivaldi",)
    ),
}


class BrowserProfile(NamedTuple):
    browser: str
    name: str
    path: Path  # a folder


def find_profiles(
    home: Path | None = None, platform: str = sys.platform, environment: Mapping[str, str] = os.environ
) -> list[BrowserProfile]:
    home = home or Path.home()
    found: dict[Path, BrowserProfile] = {}
    for browser, locations in _BROWSERS.items():
        for root in _roots(locations, home, platform, environment):
            names = _firefox_names(root) if browser == "firefox" else _chrome_names(root)
            for folder in sorted({*names, root, *_folders(root), *_folders(root / "Profiles")}):
                if _present(folder, (*_FILES, *_ENCRYPTED)):
                    found.setdefault(folder.resolve(), BrowserProfile(browser, names.get(folder, folder.name), folder))
    safari = home / "Library/Safari"
    # Without Full Disk Access, one cannot look inside. Reading it then says so.
    return [*found.values(), *[BrowserProfile("safari", "Safari", safari)] * (platform == "darwin" and safari.is_dir())]


def choose_profiles(profiles: list[BrowserProfile], choice: str) -> list[BrowserProfile]:
    """Return the profiles for `all`, a browser, or `browser:profile`. A profile goes by its name or its folder's."""
    browser, _, name = choice.casefold().partition(":")
    chosen = [
        profile
        for profile in profiles
        if browser in ("all", profile.browser) and name in ("", profile.name.casefold(), profile.path.name.casefold())
    ]
    if not chosen:
        known = ", ".join(f"{profile.browser}:{profile.name}" for profile in profiles)
        advice = f"there are {known}" if known else "export the bookmarks from the browser, and give that file"
        raise DataError(f"no browser profile was found for {choice!r}; {advice}")
    return chosen


def files_in(folder: Path) -> list[Path]:
    """Return the bookmark files in a profile's folder."""
    if folder.name == "Safari":
        return [folder / "Bookmarks.plist"]
    if files := _present(folder, _FILES):
        return files
    if is_encrypted(folder):
        raise DataError(f"{folder}: the browser encrypts its bookmarks; export them as HTML, and give that file")
    raise DataError(f"{folder}: it is a folder, but not a browser's profile with bookmarks")


def is_encrypted(folder: Path) -> bool:
    return bool(_present(folder, _ENCRYPTED))


def is_browser_file(path: Path) -> bool:
    return path.name in (*_FILES, *_ENCRYPTED)


def _roots(locations: _Locations, home: Path, platform: str, environment: Mapping[str, str]) -> Iterator[Path]:
    if platform == "darwin":
        yield home / "Library/Application Support" / locations.mac
    elif platform == "win32":
        for variable, default in (("LOCALAPPDATA", "AppData/Local"), ("APPDATA", "AppData/Roaming")):
            yield Path(environment.get(variable) or home / default, locations.windows)
        if locations is _BROWSERS["firefox"]:  # from the Microsoft Store, it has a roaming folder of its own
            packages = Path(environment.get("LOCALAPPDATA") or home / "AppData/Local", "Packages")
            yield from sorted(packages.glob(f"Mozilla.*Firefox_*/LocalCache/Roaming/{locations.windows}"))
    else:
        yield Path(environment.get("XDG_CONFIG_HOME") or home / ".config", locations.linux)
        yield home / ".var/app" / locations.flatpak / "config" / locations.linux
        yield from (home / other for other in locations.others)


def _firefox_names(root: Path) -> dict[Path, str]:
    """Return the name of each profile in `profiles.ini` by its folder, which may be anywhere."""
    listed = configparser.ConfigParser(interpolation=None, strict=False)
    with suppress(configparser.Error, UnicodeError):
        listed.read(root / "profiles.ini", encoding="utf-8-sig")
    return {root / entry["path"]: entry["name"] for entry in listed.values() if "path" in entry and "name" in entry}


def _chrome_names(root: Path) -> dict[Path, str]:
    try:
        listed = json.loads((root / "Local State").read_bytes())["profile"]["info_cache"]
        return {root / folder: str(entry["name"]) for folder, entry in listed.items()}
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return {}  # the folders' names will do


def _folders(root: Path) -> list[Path]:
    try:
        return list(root.iterdir())
    except OSError:
        return []


def _present(folder: Path, names: tuple[str, ...]) -> list[Path]:
    try:
        return [folder / name for name in names if (folder / name).is_file()]
    except OSError:
        return []
