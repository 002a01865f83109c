"""6S's evaluation: how near a group of peers comes to one central index, for how many messages."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from squeal.apps.studies.common import check_plot, curves, save_plot
from squeal.apps.studies.peer_simulation import GraphShape, Network, Question, Workload, shape_of
from squeal.errors import ProgrammingError, did_you_mean
from squeal.formats import plots
from squeal.helpers.peering.messages import Query
from squeal.helpers.peering.routing import BEST, ROUTINGS, merged
from squeal.relations.relation import Context
from squeal.wording import counted

MAX_SIZE = 5000  # the distances between all pairs are worked out


class PeerOptions(NamedTuple):
    size: int
    pages: int | None
    rounds: int
    step: int
    neighbours: int
    ttl: int
    random_seed: int


class PeerPoint(NamedTuple):
    """A routing's means over the rounds since the point before. The diameter is the largest of those rounds."""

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
    shape: GraphShape


def study_peers(
    context: Context,
    options: PeerOptions,
    routings: Sequence[str],
    plot: Path | None,
) -> list[PeerPoint]:
    for name in routings:
        if name not in ROUTINGS:
            raise ProgrammingError(
                f"no such routing: {name}{did_you_mean(name, ROUTINGS)}; the routings are {', '.join(ROUTINGS)}"
            )
    if options.size > MAX_SIZE:
        raise ProgrammingError(f"a study can have {MAX_SIZE:,} peers at most")
    check_plot(plot)
    workload = Workload(context.corpus, options.size, options.pages, Random(options.random_seed))
    each = counted(workload.pages_each, "page")
    context.job.notice(f"{options.size:,} peers hold {each} each, and {len(workload.indexed):,} in all")
    networks = {
        name: Network(options.size, name, options.neighbours, options.random_seed) for name in routings or ROUTINGS
    }
    rounds: dict[str, list[_Round]] = {name: [] for name in networks}
    for number in range(1, options.rounds + 1):
        context.job.on_status(f"round {number} of {options.rounds}")
        questions = [workload.question(peer) for peer in range(options.size)]
        for name, network in networks.items():
            context.job.check_cancelled()
            rounds[name].append(_run_round(workload, network, questions, options.ttl))
    if plot:
        save_plot(context, plot, _chart(rounds, options.size))
    return [
        _point(name, min(start + options.step, options.rounds), own[start : start + options.step])
        for name, own in rounds.items()
        for start in range(0, options.rounds, options.step)
    ]


def _run_round(workload: Workload, network: Network, questions: Sequence[Question], ttl: int) -> _Round:
    precisions, alone, messages, neighbours = [], [], 0, []
    for peer, (terms, best) in enumerate(questions):
        contribution = partial(workload.contribution, wanted=terms, scores=workload.scores(terms))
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
    points = [_point(name, n, [one]) for name, own in rounds.items() for n, one in enumerate(own, 1)]
    labels = {"precision": "Precision at 10", "clustering": "Clustering coefficient", "mean_path": "Mean path length"}
    panels = [
        plots.Panel("Queries by each peer", label, curves((p.routing, p.round, getattr(p, measure)) for p in points))
        for measure, label in labels.items()
    ]
    return plots.Chart(f"Routing among {size:,} peers", panels)
