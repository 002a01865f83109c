"""The types that make up a plan: what to fill, in which order, and the SQL that then gives the answer."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from squeal.planner.demand import Demand
from squeal.planner.signature import Signature


@dataclass(frozen=True, eq=False)
class Use:
    """One occurrence of a relation in a statement. Each has its own table, with just the rows demanded for it."""

    slot: int
    alias: str
    relation: Signature
    columns: frozenset[str]  # those that the statement reads

    @property
    def label(self) -> str:
        return self.relation.name if self.alias == self.relation.name else f"{self.relation.name} {self.alias}"


@dataclass(frozen=True, eq=False)
class Fill:
    """Run the demand queries, and have the relation produce its rows for the values that they give."""

    use: Use
    demands: tuple[Demand, ...]
    from_store: bool  # the values come from an unbound relation, not from anything that the user chose
    is_personal: bool  # they come from a personal relation
    negated: bool  # fewer rows here could mean more rows in the answer
    partners: tuple[Demand, ...]  # see `Access.pairs_on`
    incremental: bool = False  # it may run a batch at a time: see `EarlyStop` and `OrderedStop`
    scans: bool = False  # the URLs are those of stored pages, to be read as they are: see `Signature.scanned_by`


@dataclass(frozen=True, eq=False)
class Materialize:
    """Evaluate a subquery once, into `table`."""

    table: str
    label: str
    query: Query
    indexed: tuple[str, ...]
    collations: tuple[str, ...]


@dataclass(frozen=True)
class SortKey:
    position: int
    descending: bool
    nulls_first: bool
    collation: str


@dataclass(frozen=True, eq=False)
class Recurse:
    """Evaluate a recursive CTE into `table`, semi-naively: run `seed`, then `expand` on only the rows that are new."""

    table: str
    batch_table: str
    label: str
    seed: Query
    expand: Query
    distinct: bool
    order: tuple[SortKey, ...]
    bounds: Query  # selects LIMIT and OFFSET
    collations: tuple[str, ...]
    row_by_row: bool  # `expand` gives other rows for a batch than for its rows one at a time
    incremental: bool = False


Step = Fill | Materialize | Recurse


@dataclass(frozen=True)
class EarlyStop:
    """Incremental steps run a batch at a time, until `count_sql` finds as many rows as `bounds_sql` asks for."""

    bounds_sql: str
    count_sql: str


@dataclass(frozen=True)
class OrderedStop:
    """Incremental steps run until as many rows as `bounds_sql` asks for sort before all that is left to fill.

    `queue_sql` lists the rows so far and the demanded keys together, in the answer's order. Each of its rows starts
    with the number of a step and of that step's demand, and then the key; for a row of the answer all those are NULL.
    """

    bounds_sql: str
    queue_sql: str


@dataclass(frozen=True, eq=False)
class Query:
    """`sql` can run in SQLite once `steps` are done."""

    steps: tuple[Step, ...]
    sql: str
    early_stop: EarlyStop | None = None
    ordered_stop: OrderedStop | None = None
    repeats: bool = False  # the steps feed a correlated recursive CTE, so they run again until none finds work

    def all_steps(self) -> Iterator[Step]:
        for step in self.steps:
            if isinstance(step, Materialize):
                yield from step.query.all_steps()
            elif isinstance(step, Recurse):
                yield from (*step.bounds.all_steps(), *step.seed.all_steps(), *step.expand.all_steps())
            yield step


@dataclass(frozen=True)
class Filter:
    sql: str
    columns: frozenset[str]


@dataclass(frozen=True, eq=False)
class Plan:
    query: Query
    uses: tuple[Use, ...]
    unbound: tuple[Use, ...]  # these start with all that the store holds, before anything is fetched
    # For each use that reads `Signature.parsed_columns`: a condition on its other columns that its rows must meet.
    filters: Mapping[Use, Filter]

    def store_demands(self, use: Use) -> list[Demand]:
        """Return the demands for the values that an unbound use applies to the stored pages."""
        fills = (step for step in self.query.all_steps() if isinstance(step, Fill) and step.use is use)
        return [demand for step in fills for demand in step.demands if step.scans or demand.access.over_store]
