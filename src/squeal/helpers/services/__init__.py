"""The helpers that there are, and which of them a statement may use.

Enough is declared here to answer from the store without importing a service's module.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from importlib import import_module
from typing import Any, NamedTuple, get_args

from squeal.errors import ProgrammingError, did_you_mean
from squeal.formats.lake.files import is_on_this_machine
from squeal.helpers import local
from squeal.helpers.helper import Ability, Helper
from squeal.helpers.privacy import without_credentials
from squeal.settings import Settings


class Service(NamedTuple):
    """What is known of a helper before its class is loaded."""

    name: str
    abilities: tuple[Ability, ...]
    load: Callable[[], type[Helper]]
    conjunctive: bool = False  # see `Helper`
    needs: str | None = None  # a setting that has no default
    scope: str | None = None  # a setting that changes the answers, beside the base URL
    replays: bool = True  # whether fetching a snapshot's URL gives the page, and not an archive file that has it

    def base_url(self, settings: Settings) -> str:
        return (getattr(settings, f"{self.name}_url", None) or self.load().base_url).rstrip("/")

    def works_offline(self, settings: Settings) -> bool:
        return self.name == "lake" and is_on_this_machine(settings.lake or "")

    def source(self, settings: Settings) -> str:
        """Return the address under which its answers are stored."""
        url = without_credentials(self.base_url(settings))
        return f"{url}#{getattr(settings, self.scope)}" if self.scope else url

    def missing_setting(self, settings: Settings) -> str | None:
        """Return the setting that must still be given, as the user would spell it."""
        return self.needs.replace("_", "-") if self.needs and not getattr(settings, self.needs) else None


def _built_in(class_name: str, *abilities: Ability, **traits: Any) -> Service:
    name = class_name.lower()
    return Service(name, abilities, lambda: getattr(import_module(f"{__name__}.{name}"), class_name), **traits)


# In the order in which they are suggested.
BUILT_IN = (
    _built_in("Wikipedia", "search", "backlinks"),
    _built_in("HackerNews", "search", "backlinks", conjunctive=True),
    _built_in("Wayback", "snapshots"),
    _built_in("Marginalia", "search", "backlinks", conjunctive=True),
    _built_in("SearXNG", "search", needs="searxng_url"),
    _built_in("Brave", "search", needs="brave_key"),
    _built_in("StackExchange", "backlinks", scope="stackexchange_site"),
    _built_in("CommonCrawl", "snapshots", replays=False),
    _built_in("Lake", "search", "backlinks", needs="lake"),
    _built_in("Peers", "search", "backlinks", needs="peer_key"),
)


class Services:
    def __init__(self, plugins: Iterable[type[Helper]]) -> None:
        self._by_name = {service.name: service for service in BUILT_IN}
        for plugin in plugins:
            service = _plugged_in(plugin)
            if service.name == local.NAME or service.name in self._by_name:
                raise ProgrammingError(f"the plug-in {plugin.__name__} takes a helper's name: {service.name}")
            self._by_name[service.name] = service

    def choose(self, settings: Settings, ability: Ability, names: Collection[str] | None) -> list[Service]:
        """Return those of `names`, or else of the configured helpers, that have the ability."""
        chosen = []
        for name in dict.fromkeys(settings.helpers if names is None else names):
            if name == local.NAME:
                continue
            if name not in self._by_name:
                known = [local.NAME, *self._by_name]
                raise ProgrammingError(
                    f"no such helper: {name}{did_you_mean(name, known)}; the helpers are {', '.join(known)}"
                )
            service = self._by_name[name]
            if name not in settings.helpers:
                raise ProgrammingError(f"the helper {name} is off: {_how_to_turn_on(service, settings)}")
            if ability in service.abilities:
                if setting := service.missing_setting(settings):
                    variable = f"SQUEAL_{service.needs}".upper()
                    raise ProgrammingError(
                        f"the helper {name} needs {setting}: set {variable}, or put it in config.toml"
                    )
                chosen.append(service)
        return chosen

    def suggestion(self, settings: Settings, ability: Ability) -> str | None:
        for service in self._by_name.values():
            if ability in service.abilities and service.name not in settings.helpers:
                return f"{service.name} could be asked too: {_how_to_turn_on(service, settings)}"
        return None


def _plugged_in(plugin: type[Helper]) -> Service:
    if not getattr(plugin, "name", None) or not plugin.base_url.startswith(("http://", "https://")):
        raise ProgrammingError(f"the plug-in {plugin.__name__} needs a name and an HTTP or HTTPS base_url")
    abilities = tuple(name for name in get_args(Ability) if getattr(plugin, name) is not getattr(Helper, name))
    return Service(plugin.name.lower(), abilities, lambda: plugin, plugin.conjunctive)


def _how_to_turn_on(service: Service, settings: Settings) -> str:
    step = f"set helpers to {','.join((*settings.helpers, service.name))}"
    return f"{step}, and set {setting}" if (setting := service.missing_setting(settings)) else step
