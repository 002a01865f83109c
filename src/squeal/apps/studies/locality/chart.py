"""The study's tables as one sheet of plots."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from squeal.apps.studies.locality.pairs import NEIGHBOURS
from squeal.apps.studies.locality.paths import Walk
from squeal.apps.studies.locality.records import Locality
from squeal.apps.studies.locality.survey import MOST_STEPS
from squeal.apps.studies.sample import EDGES
from squeal.formats.plots import Chart, Map, Panel
from squeal.mining.vectors import Array

_Curves = dict[str, tuple[list[float | None], list[float | None]]]


def chart(study: Locality, points: Array, walks: Sequence[Walk]) -> Chart:
    panels = [_distributions(study), _distance(study, points), _cluster(study), _walks(walks), *_link_chances(study)]
    correlations = ", ".join(
        f"{found.one}–{found.other} {found.pearson:.2f}" for found in study.correlations if found.pearson is not None
    )
    title = f"Locality: {study.summary[0].value:,} pages" + (correlations and f". Correlations: {correlations}")
    return Chart(title, [*panels, *_precision_and_recall(study)])


def _curves(points: Iterable[tuple[str, float | None, float | None]]) -> _Curves:
    curves: _Curves = defaultdict(lambda: ([], []))
    for name, x, y in points:
        curves[name][0].append(x)
        curves[name][1].append(y)
    return curves


def _distributions(study: Locality) -> Panel:
    curves = _curves((b.similarity, (b.low + b.high) / 2, b.share / (b.high - b.low)) for b in study.distributions)
    return Panel("Similarity", "Density of pairs", curves, "The similarities", "xy")


def _distance(study: Locality, points: Array) -> Panel:
    curves: _Curves = {"one start and depth": (points[0].tolist(), points[1].tolist())}
    curves |= _curves(("mean at each depth", point.mean_distance, point.similarity) for point in study.distance)
    (found,) = (figure.value for figure in study.summary if figure.measure == "distance_similarity_correlation")
    title = "Content and link distance" + ("" if found is None else f": ρ = {found:.2f}")
    labels = "Mean link distance", "Mean content similarity"
    return Panel(*labels, curves, title, scattered=["one start and depth"], reference="mean at each depth")


def _cluster(study: Locality) -> Panel:
    curves = _curves(("ratio", point.mean_distance, point.cluster_ratio) for point in study.distance)
    return Panel("Mean link distance", "Related nearby / related anywhere", curves, "Link-cluster ratio", "y")


def _walks(walks: Sequence[Walk]) -> Panel:
    lengths = defaultdict(list)
    for walk in walks:
        lengths[f"by {walk.guide}"].append(walk.steps or MOST_STEPS + 1)
    lengths["shortest path"] = [walk.shortest for walk in walks if walk.guide == "random"]
    curves = _curves(
        (name, most, sum(steps <= most for steps in own) / len(own))
        for name, own in lengths.items()
        for most in range(1, MOST_STEPS + 1)
        if own
    )
    return Panel("Steps", "Share of walks that arrived", curves, "Greedy navigation", "x", reference="shortest path")


def _link_chances(study: Locality) -> Iterator[Panel]:
    for distance, logarithmic in (("lexical", "xy"), ("semantic", "y")):
        if own := [chance for chance in study.links if chance.distance == distance]:
            curves = _curves(("a link", chance.mean, chance.linked) for chance in own)
            curves |= _curves((f"link similarity over {NEIGHBOURS}", chance.mean, chance.neighbours) for chance in own)
            yield Panel(f"{distance.title()} distance", "Probability", curves, "Link probability", logarithmic)


def _precision_and_recall(study: Locality) -> Iterator[Panel | Map]:
    axes = "Content similarity", "Link similarity", EDGES
    forms = dict.fromkeys(cell.form for cell in study.maps)
    for form in forms:
        curves = _curves((p.ranked_by, p.recall, p.precision) for p in study.rankings if p.form == form)
        yield Panel("Recall", "Precision", curves, f"Ranking pairs ({form})", "x")
    for form in forms:
        cells = [cell for cell in study.maps if cell.form == form]
        yield Map(*axes, {(c.content, c.link): c.precision for c in cells}, f"Precision ({form})")
        yield Map(*axes, {(c.content, c.link): c.recall or 0 for c in cells}, f"Recall ({form})", is_logarithmic=True)
