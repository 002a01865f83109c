"""What the editor asks while the user types, and the saved queries."""

from __future__ import annotations

from squeal.language.completion import Suggestion
from squeal.store.saved_queries import SavedQuery
from squeal.tasks.task import Task
from squeal.ui.adapters import view


@view
def complete(task: Task, sql: str, cursor: int) -> None:
    task.add("suggestions", Suggestion._fields, task.web.complete(sql, cursor))


@view
def check_program(task: Task, sql: str) -> None:
    task.web.check_program(sql)


@view
def saved_queries(task: Task) -> None:
    task.add("saved", SavedQuery._fields, task.web.saved_queries())


@view
def save_query(task: Task, name: str, text: str, replace: bool = False) -> None:
    task.web.save_query(name, text, replace)


@view
def forget_query(task: Task, name: str) -> None:
    task.web.forget_query(name)
