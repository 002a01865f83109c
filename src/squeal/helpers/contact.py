"""One statement's dealings with one helper: what is known, what is left to ask, and what to store."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from squeal.helpers import privacy
from squeal.helpers.helper import Helper
from squeal.helpers.questions import Question
from squeal.helpers.services import Service
from squeal.helpers.throttle import Throttle
from squeal.pages.job import Job
from squeal.store import answers
from squeal.store.answers import Answer
from squeal.store.database import Store, now
from squeal.store.visits import Age


@dataclass
class Contact:
    job: Job
    store: Store
    service: Service
    base_url: str
    throttle: Throttle
    results: dict[Question[Any], list[Any]] = field(default_factory=dict)  # one outcome for the whole job
    given_up: bool = False
    _unsaved: list[Answer] = field(default_factory=list)

    @cached_property
    def helper(self) -> Helper:
        return self.service.load()(self.job.settings)

    def due(self, questions: Sequence[Question[Any]], named: bool) -> list[Question[Any]]:
        """Settle what the store can answer, and return the questions that need a request now."""
        job, name = self.job, self.service.name
        open_questions = self._sayable([q for q in dict.fromkeys(questions) if q not in self.results])
        self._reuse(open_questions)
        missing = [question for question in open_questions if question not in self.results]
        if not missing or job.policy.stored_only or self.given_up:
            return []
        if job.settings.as_of or (job.settings.offline and not self.service.works_offline(job.settings)):
            why = "no answer was stored by the as-of time" if job.settings.as_of else "offline, and no answer is stored"
            job.notice(f"{name} was not asked: {why}")
            if named:
                self._report(f"{name}: {why}")
            return []
        if job.policy.dry_run:
            listed = set(job.state.would_fetch)
            job.state.would_fetch += [line for q in missing if (line := f"{name}: {q}") not in listed]
            return []
        return missing

    def answered(self, question: Question[Any], results: Sequence[Any]) -> None:
        self.results[question] = kept = question.select(results)
        if self.helper.may_store:
            where = self.service.source(self.job.settings)
            self._unsaved.append(
                Answer(self.service.name, question.ability, question.text, where, now(), question.wanted, kept)
            )

    def failed(self, question: Question[Any], results: Sequence[Any], reason: str) -> None:
        self.results[question] = question.select(results)
        self._report(reason)

    def save(self) -> None:
        answers.save(self.store, self._unsaved)
        self._unsaved.clear()

    def _sayable(self, questions: list[Question[Any]]) -> list[Question[Any]]:
        if not privacy.is_public(self.base_url):
            return questions
        sayable = [question for question in questions if not question.is_confidential()]
        if len(sayable) < len(questions):
            self.job.notice(f"{self.service.name} was not asked about private addresses or URLs with credentials")
        return sayable

    def _reuse(self, questions: Sequence[Question[Any]]) -> None:
        if not questions:
            return
        stored = answers.latest(
            self.store,
            self.service.name,
            self.service.source(self.job.settings),
            questions[0].ability,
            [question.text for question in questions],
            self.job.read_time,
        )
        for question in questions:
            if (answer := stored.get(question.text)) and self._will_do(answer, question):
                self.results[question] = question.select(answer.results)

    def _will_do(self, answer: Answer, question: Question[Any]) -> bool:
        job = self.job
        if job.policy.stored_only or not job.settings.uses_network:
            return True
        age = Age(checked_at=answer.asked_at, verdict="ok", imported=False, size_limit=None)
        deep_enough = answer.wanted >= question.wanted or question.count(answer.results) < answer.wanted
        return deep_enough and job.policy.is_fresh(age)

    def _report(self, reason: str) -> None:
        self.job.mark_partial(reason)
