"""6S's evaluation: how near a group of peers comes to one central index, for how many messages."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from squeal.apps.export.destination import replacing
from squeal.apps.studies.peer_network import Network, Shape, shape_of
from squeal.apps.studies.peer_world import Question, World
from squeal.errors import ProgrammingError, did_you_mean
from squeal.formats import plots
from squeal.helpers.peering.messages import Query
from squeal.helpers.peering.routing import BEST, ROUTINGS, merged
from squeal.relations.relation import Context
from squeal.wording import counted

MAX_SIZE = 5000  # the distances between all pairs are worked out


class Plan(NamedTuple):
    size: int
    pages: int | None
    rounds: int
    step: int
    neighbours: int
    ttl: int
    random_seed: int


class PeerPoint(NamedTuple):
    """Means over the rounds since the point before, but for the diameter, which is their largest."""

    routing: str
    round: int
    precision: float
    precision_error: float
    alone: float  # the precision of the asker's own pages
    messages: float
    clustering: float
    diameter: int
    mean_path: float


class _Round(NamedTuple):
    precisions: list[float]
    alone: list[float]
    messages: float
    shape: Shape


def study_peers(
    context: Context, plan: Plan, routings: Sequence[str], plot: Path | None, progress: Callable[[str], None] | None
) -> list[PeerPoint]:
    for name in routings:
        if name not in ROUTINGS:
            raise ProgrammingError(
                f"no such routing: {name}{did_you_mean(name, ROUTINGS)}; the routings are {', '.join(ROUTINGS)}"
            )
    if plan.size > MAX_SIZE:
        raise ProgrammingError(f"a study can have {MAX_SIZE:,} peers at most")
    image_format = plots.format_of(plot) if plot else ""
    world = World(context, plan.size, plan.pages, Random(plan.random_seed))
    each = counted(world.pages_each, "page")
    context.job.notice(f"{plan.size:,} peers hold {each} each, and {len(world.indexed):,} in all")
    networks = {name: Network(plan.size, name, plan.neighbours, plan.random_seed) for name in routings or ROUTINGS}
    rounds: dict[str, list[_Round]] = {name: [] for name in networks}
    for number in range(1, plan.rounds + 1):
        if progress:
            progress(f"round {number} of {plan.rounds}")
        questions = [world.question(peer) for peer in range(plan.size)]
        for name, network in networks.items():
            context.job.check_cancelled()
            rounds[name].append(_play(world, network, questions, plan.ttl))
    if plot:
        with replacing(plot, context.store.path) as file:
            plots.draw_curves(file, image_format, _chart(rounds, plan.size))
    return [
        _point(name, min(start + plan.step, plan.rounds), own[start : start + plan.step])
        for name, own in rounds.items()
        for start in range(0, plan.rounds, plan.step)
    ]


def _play(world: World, network: Network, questions: Sequence[Question], ttl: int) -> _Round:
    precisions, alone, messages, neighbours = [], [], 0, []
    for peer, (terms, best) in enumerate(questions):
        contribution = partial(world.contribution, wanted=terms, scores=world.scores(terms))
        outcome = network.ask(peer, Query("", "search", "", terms, ttl, BEST, 0), contribution)
        if best:
            answer = [result for result, _ in merged(outcome.response.contributions)[:BEST]]
            precisions.append(sum(result.url in best for result in answer) / len(best))
            alone.append(sum(result.url in best for result in contribution(peer).results) / len(best))
        messages += outcome.messages
        neighbours.append(outcome.neighbours)
    return _Round(precisions or [0.0], alone or [0.0], messages / len(questions), shape_of(neighbours))


def _point(routing: str, number: int, rounds: Sequence[_Round]) -> PeerPoint:
    precisions = np.concatenate([one.precisions for one in rounds])
    return PeerPoint(
        routing,
        number,
        round(float(precisions.mean()), 3),
        round(float(precisions.std() / np.sqrt(len(precisions))), 3),
        round(float(np.concatenate([one.alone for one in rounds]).mean()), 3),
        round(float(np.mean([one.messages for one in rounds])), 1),
        round(float(np.mean([one.shape.clustering for one in rounds])), 3),
        max(one.shape.diameter for one in rounds),
        round(float(np.mean([one.shape.mean_path for one in rounds])), 2),
    )


def _chart(rounds: dict[str, list[_Round]], size: int) -> plots.Chart:
    points = {name: [_point(name, n, [one]) for n, one in enumerate(own, 1)] for name, own in rounds.items()}
    labels = {"precision": "Precision at 10", "clustering": "Clustering coefficient", "mean_path": "Mean path length"}
    panels = [
        plots.Panel(
            "Queries by each peer",
            label,
            {name: ([p.round for p in own], [getattr(p, measure) for p in own]) for name, own in points.items()},
        )
        for measure, label in labels.items()
    ]
    return plots.Chart(f"Routing among {size:,} peers", panels)
