"""EXPLAIN runs the plan without the network, and reports what each step found stored and what it would fetch."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from squeal.pages.job import Job
from squeal.planner.steps import Fill, Materialize, Plan, Recurse
from squeal.relations.relation import Request
from squeal.store.database import Row

COLUMNS = ["step", "action", "relation", "bound_by", "keys", "to_fetch", "detail"]

_SHOWN_URLS = 5


class Explanation:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._keys: Counter[Fill] = Counter()
        self._would_fetch: defaultdict[Fill, list[str]] = defaultdict(list)

    def record(self, step: Fill, request: Request) -> None:
        self._keys[step] += len(request.keys)
        self._would_fetch[step] += self._job.state.would_fetch
        self._job.state.would_fetch.clear()

    def rows(self, plan: Plan | None) -> list[Row]:
        steps = [*self._steps(plan)] if plan else []
        steps.append(("answer", None, None, None, None, "run the statement in SQLite"))
        return [(number, *step) for number, step in enumerate(steps, 1)]

    def _steps(self, plan: Plan) -> Iterator[Row]:
        for use in (use for use in plan.unbound if not use.relation.over_store):
            yield "read store", use.label, None, None, 0, "unbound: only what is stored already"
        steps = list(dict.fromkeys(plan.query.all_steps()))
        unfetched = False
        repeated = {inner for step in steps if isinstance(step, Recurse) for inner in step.expand.all_steps()}
        for step in steps:
            if isinstance(step, Materialize):
                why = "to index its URLs" if step.indexed else "it could give other rows a second time"
                yield "evaluate once", step.label, None, None, None, why
            elif isinstance(step, Recurse):
                yield "repeat", step.label, None, None, None, "until no new row appears"
            else:
                urls = self._would_fetch[step]
                notes = [" ".join(urls[:_SHOWN_URLS]) + " ..." * (len(urls) > _SHOWN_URLS)] if urls else []
                if unfetched and not all(demand.is_literal for demand in step.demands):
                    notes.append("more may follow from the pages fetched before")
                if step in repeated:
                    notes.append("in each round")
                if step.incremental:
                    notes.append("stops at the LIMIT")
                unfetched = unfetched or bool(urls)
                accesses = dict.fromkeys(demand.access for demand in step.demands)
                action = "fetch" if all(access.first_hand for access in accesses) else "search"
                is_local = step.scans or step.use.relation.over_store or any(access.over_store for access in accesses)
                action = "look up" if is_local else action
                bound_by = " or ".join(access.name for access in accesses)
                yield action, step.use.label, bound_by, self._keys[step], len(urls), "; ".join(notes) or None
