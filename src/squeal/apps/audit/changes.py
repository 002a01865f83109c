"""Compare an audit's findings with those of the one before. This is pure."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence

from squeal.apps.audit.records import UNCHECKED, AuditFinding, Survey
from squeal.apps.health import DEAD, WORKING


def compare(
    findings: Sequence[AuditFinding], earlier: Sequence[AuditFinding], rules_run: Collection[str], survey: Survey
) -> tuple[list[AuditFinding], list[AuditFinding]]:
    """Return the findings as `new` or `same`, and the other earlier ones as `fixed` or `unchecked`.

    A finding is fixed only if this audit looked: its rule ran, and its page and its target were judged.
    """
    unmatched = Counter(map(_identity, earlier))

    def take(finding: AuditFinding) -> bool:
        unmatched[_identity(finding)] -= 1
        return unmatched[_identity(finding)] >= 0

    current = [finding._replace(change="same" if take(finding) else "new") for finding in findings]
    unsure = {each.url for each in survey.urls if each.verdict not in (*WORKING, *DEAD)}.union(survey.unread)
    seen = {each.url for each in survey.urls}.union(page.url for page in survey.pages)

    def was_judged(finding: AuditFinding) -> bool:
        may_be_unreached = bool(survey.unread) and finding.url not in seen
        return finding.rule in rules_run and not may_be_unreached and unsure.isdisjoint((finding.url, finding.target))

    return current, [each._replace(change="fixed" if was_judged(each) else UNCHECKED) for each in earlier if take(each)]


def _identity(finding: AuditFinding) -> tuple[str, str, str | None]:
    """Leave out the detail, in which a count or a status may change while the fault stays."""
    return finding.rule, finding.url, finding.target
