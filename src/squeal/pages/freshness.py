"""Is a stored page good enough to answer with?"""

from __future__ import annotations

from squeal.pages.job import Job
from squeal.store.database import now
from squeal.store.visits import Age

DEFAULT_MAX_AGE = 24 * 3600

# These may pass at any moment. `disallowed` is checked against the stored robots.txt, without a request.
RETRIED = ("error", "blocked", "disallowed")


def is_fresh(age: Age, job: Job) -> bool:
    settings, command_began = job.settings, job.command_began
    if age.imported and job.imports_are_old and settings.uses_network:
        return False
    if not settings.uses_network or (age.imported and settings.max_age is None):
        return True
    if age.size_limit and age.size_limit < settings.maxpage:
        return False
    if age.checked_at >= command_began and not age.imported:
        return age.checked_at <= now()  # or the clock has been put back
    if age.verdict in RETRIED:
        return False
    max_age = DEFAULT_MAX_AGE if settings.max_age is None else settings.max_age
    return max(0, command_began - age.checked_at) < max_age * 1_000_000
