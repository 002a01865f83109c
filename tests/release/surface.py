"""Everything that a program may rely on, a fact to a line."""

import argparse
import dataclasses
import inspect
import re
from pathlib import Path

import squeal
from squeal import cluster, plugins, results
from squeal.apps import RELATIONS
from squeal.cli.app import COMMANDS, make_parser
from squeal.formats.lake.layout import TABLES
from squeal.helpers.services import BUILT_IN
from squeal.language.reference import STATEMENTS
from squeal.relations.functions import functions
from squeal.settings import Settings
from squeal.ui.routes import OPERATIONS

FOR_FRONT_ENDS = {
    "BaseConnection": ("run", "complete", "stop_fetching", "sibling", "using", "temporary_names"),
    "SchemaMethods": ("schema", "plan", "check_program", "saved_queries", "save_query", "forget_query"),
    "BookmarkEditingMethods": ("bookmark_editor", "last_bookmark_edit", "find_bookmarks", "review_bookmarks"),
    "PickingMethods": ("preview", "fetch_files", "fields_at", "elements_of", "picked"),
    "WatchMethods": ("watch_schedules", "schedule_watch"),
    "Listener": ("result", "printed", "finished", "redirect"),
}
SHARED = {f"--{setting.name.replace('_', '-')}" for setting in dataclasses.fields(Settings)} | {"-h", "--quiet"}


def commands(parser=None, prefix=""):
    """Each command that does something, with its parser."""
    found = {}
    for action in (parser or make_parser(COMMANDS))._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                below = commands(inner, f"{prefix}{name} ")
                found |= ({prefix + name: inner} if own_arguments(inner) or not below else {}) | below
    return found


def own_arguments(parser):
    general = (action for group in parser._action_groups if group.title == "output" for action in group._group_actions)
    left_out = SHARED.union(*(action.option_strings for action in general))
    actions = (action for action in parser._actions if not isinstance(action, argparse._SubParsersAction))
    return [action for action in actions if not left_out.intersection(action.option_strings)]


def surface():
    for name, parser in commands().items():
        yield f"command {name}"
        for action in own_arguments(parser):
            for flag in action.option_strings:
                yield f"command {name} {flag}" + " VALUE" * (action.nargs != 0)
                yield from (f"command {name} {flag} {choice}" for choice in action.choices or ())
    yield from (f"setting {setting.name}" for setting in dataclasses.fields(Settings))
    yield from (f"helper {service.name} {ability}" for service in BUILT_IN for ability in service.abilities)
    yield from (f"statement {usage}" for usage in STATEMENTS)
    yield from (f"function {one.name}/{one.arguments}" for one in functions(None) if one.meaning)
    for relation in RELATIONS:
        for place, column in enumerate(relation.columns):
            yield f"column {relation.name}[{place}] {column.name} {column.type}" + " defining" * (
                column.name in relation.defining
            )
    yield from (f"lake {table}.{name} {kind}" for table, columns in TABLES.items() for name, kind in columns.items())
    for name, operation in OPERATIONS.items():
        yield f"operation {name}"
        yield from (f"operation {name} {one}" for one in operation.parameters)
    routes = Path(squeal.__file__).with_name("ui").joinpath("server.py").read_text()
    yield from (f"route {verb} {path}" for verb, path in re.findall(r'web\.(get|post|delete)\("(/api/.*?)"', routes))
    for module in (squeal, results, plugins, cluster):
        for name in module.__all__:
            yield from described(f"python {module.__name__}.{name}", getattr(module, name))


def described(name, thing):
    yield name
    if inspect.isfunction(thing):
        for place, one in enumerate(inspect.signature(thing).parameters.values()):
            where = place if one.kind is one.POSITIONAL_OR_KEYWORD else one.kind.name.lower()
            yield f"{name}({where}: {one.name})"
            if one.default is not one.empty:
                yield f"{name}({one.name} is optional)"
    elif inspect.isclass(thing) and thing not in (plugins.Context, plugins.Relation, plugins.Request):
        if dataclasses.is_dataclass(thing):
            yield from (f"{name}.{field.name}" for field in dataclasses.fields(thing) if not field.name.startswith("_"))
        ours = [base for base in thing.__mro__ if base.__module__.startswith("squeal")]
        yield from (f"{name} is a {base.__name__}" for base in ours[1:] if issubclass(thing, Exception))
        for member in sorted({member for base in ours for member in vars(base) if not member.startswith("_")}):
            if not any(member in FOR_FRONT_ENDS.get(base.__name__, ()) for base in ours):
                yield from described(f"{name}.{member}", inspect.getattr_static(thing, member))
