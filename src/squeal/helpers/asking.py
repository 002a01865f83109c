"""Put questions to helpers: each helper's in turn, and the helpers side by side."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from json import JSONDecodeError
from typing import Any

from squeal.helpers.budget import Budget, BudgetSpent
from squeal.helpers.contact import Contact
from squeal.helpers.helper import HelperFailed, Unanswerable
from squeal.helpers.questions import Question
from squeal.helpers.session import HttpSession
from squeal.net.client import Client
from squeal.pages.job import Job


async def ask_all(job: Job, client: Client, due: Sequence[tuple[Contact, Sequence[Question[Any]]]]) -> None:
    """Each outcome goes to its contact at once, so that an interruption loses none."""
    budget = Budget(job, (contact.service.name for contact, _ in due))

    async def work(contact: Contact, questions: Sequence[Question[Any]]) -> None:
        session = HttpSession(job, contact.store, contact.helper, contact.base_url, client, budget, contact.throttle)
        for question in questions:
            if not await _ask(contact, session, question):
                break
        budget.leave(contact.service.name)

    async with asyncio.TaskGroup() as tasks:
        for contact, questions in due:
            tasks.create_task(work(contact, questions))


async def _ask(contact: Contact, session: HttpSession, question: Question[Any]) -> bool:
    """False if the helper can be asked no more."""
    session.wanted = question.wanted
    results = []
    try:
        async for result in question.put_to(contact.helper, session):
            results.append(result)
    except Exception as error:  # a reply of the wrong shape can raise anything
        contact.failed(question, results, session.message(_reason(error, session.job)))
        contact.given_up = not isinstance(error, Unanswerable)
    else:
        contact.answered(question, results)
    return not contact.given_up


def _reason(error: Exception, job: Job) -> str:
    match error:
        case HelperFailed() | Unanswerable():
            return str(error)
        case BudgetSpent():
            return f"the budget of {job.settings.max_searches:,} searches is spent (raise max-searches)"
        case JSONDecodeError() | UnicodeDecodeError():
            return "its reply is not JSON"
        case _:
            return f"its reply has an unexpected shape ({type(error).__name__}: {error})"
