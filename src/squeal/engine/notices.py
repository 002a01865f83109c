"""The notices that follow from a statement's plan alone."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from squeal.planner.steps import Plan, Use
from squeal.relations.relation import Relation


def missing_keys(use: Use, plan: Plan) -> str:
    """Name the columns whose values would bind an unbound relation."""
    given = {key for demand in plan.store_demands(use) for key in demand.access.keys if key.kind != "url"}
    return " or ".join(
        " together with ".join(key.column for key in access.keys if key not in given)
        for access in use.relation.accesses
        if not access.keys[0].by_pattern and not access.over_store
    )


def unbound_notice(use: Use, plan: Plan, relation: Relation) -> str:
    has_rows = relation.stored or plan.store_demands(use)
    consequence = "it shows only what is stored" if has_rows else "it shows no stored rows"
    return f"{use.label} is unbound (nothing gives its {missing_keys(use, plan)}), so {consequence}"


def rests_on_stored_pages(plan: Plan) -> bool:
    """Return whether an unbound relation draws on the stored pages, and not on bookmarks or on mere strings."""
    unbound = (use.relation for use in plan.unbound)
    return any(not (relation.is_personal or (relation.over_store and relation.accesses)) for relation in unbound)


def mixed_versions(plan: Plan, relations: Mapping[str, Relation]) -> Iterator[str]:
    """Warn that the parts of a page do not follow the old versions that stand beside them."""
    used = [relations[name] for name in dict.fromkeys(use.relation.name for use in plan.uses)]
    for history in (relation for relation in used if relation.has_old_versions):
        for other in (relation for relation in used if relation.part):
            yield (
                f"{other.name} shows only the latest version of a page, even beside an older row of {history.name}; "
                "to read an old one, set as-of to its fetched_at"
            )
