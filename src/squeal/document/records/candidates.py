"""The lists that a page might be about: every set of similar subtrees, and of similar runs of siblings.

This follows MDR (Liu, Grossman and Zhai, 2003). Elements are grouped by their tag path first (Miao et al., 2009), which
joins the rows of a grid. The constants were set by judgement, and checked with benchmarks/listings.py.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from squeal.document.records.blocks import Block, PageSummary, jaccard
from squeal.document.visible import HEADINGS

Run = list[Block]  # the siblings that make one record

_SIMILAR = 0.5  # Jaccard similarity of shapes
_SIMILAR_IF_SAME_CLASS = 0.25
_OVERLAP = 0.7  # the share of the smaller shape that is in the larger
_MAX_CLUSTERS = 12  # the most recent of a tag path, with which an element is compared
_MAX_RUN = 12  # siblings in one record
_REGULAR = 0.7  # the share of records that must follow a pattern

_NEVER_RECORDS = frozenset({"td", "th", "b", "i", "em", "strong", "code", "pre", "label", "button", "img", "thead"})
_TITLES = HEADINGS | {"dt"}
_DIGIT = re.compile(r"\d")
_ADVERT = re.compile(r"(?<![a-z])(?:ads?|advert\w*|adsbygoogle)(?![a-z])")


@dataclass(slots=True, eq=False)
class _Cluster:
    """Elements with the same tag path and a similar shape."""

    shape: frozenset[object]
    members: list[Block]


def candidate_lists(page: PageSummary) -> list[list[Run]]:
    """Return each list of two or more records."""
    clusters = _clusters(page)
    return [*_single_element_lists(clusters), *_sibling_run_lists(page, clusters)]


def _clusters(page: PageSummary) -> list[_Cluster]:
    """Group the elements of each tag path by leader clustering."""
    by_path: dict[tuple[int, bool], list[Block]] = defaultdict(list)
    for block in page.blocks[1:]:
        if block.pieces and block.tag not in _NEVER_RECORDS:
            by_path[block.path, block.in_frame].append(block)
    found: list[_Cluster] = []
    for same_path in by_path.values():
        if len(same_path) < 2 or not _has_siblings(same_path):
            continue
        clusters: list[_Cluster] = []
        for block in same_path:
            shape = page.shape(block)
            nearest, best = None, 1.0
            for cluster in reversed(clusters[-_MAX_CLUSTERS:]):
                if (fit := _fit(block, shape, cluster)) >= best:
                    nearest, best = cluster, fit
            if nearest:
                nearest.members.append(block)
            else:
                clusters.append(_Cluster(shape, [block]))
        found += clusters
    return found


def _fit(block: Block, shape: frozenset[object], cluster: _Cluster) -> float:
    """Return an element's similarity to a cluster, as a multiple of what it needs to join it."""
    last = cluster.members[-1]
    if (block.parent is not last.parent and not _are_cousins(block, last)) or _differ_in_width(block, last):
        return 0
    is_same_class = block.kind == last.kind and "." in block.kind and block.parent is last.parent
    return jaccard(shape, cluster.shape) / (_SIMILAR_IF_SAME_CLASS if is_same_class else _SIMILAR)


def _differ_in_width(first: Block, second: Block) -> bool:
    """Return whether one of two table rows has at most half the other's cells, as a note or a subheading has."""
    if first.tag != "tr":
        return False
    fewer, more = sorted((len(first.children), len(second.children)))
    return 2 * fewer <= more


def _are_cousins(first: Block, second: Block) -> bool:
    return bool(first.parent and second.parent and first.parent.kind == second.parent.kind)


def _has_siblings(members: list[Block]) -> bool:
    return len({member.parent for member in members}) < len(members)


def _single_element_lists(clusters: list[_Cluster]) -> Iterator[list[Run]]:
    for cluster in clusters:
        if _has_siblings(cluster.members) and len(runs := _without_strays([[m] for m in cluster.members])) > 1:
            yield runs


def _sibling_run_lists(page: PageSummary, clusters: list[_Cluster]) -> Iterator[list[Run]]:
    """Yield the lists whose records each start with a member of one cluster, and go on until the next."""
    cluster_of = {member: cluster for cluster in clusters for member in cluster.members}
    for parent in page.blocks:
        if len(parent.children) < 4:
            continue
        children = [child for child in parent.children if child.pieces and not child.is_hidden]
        places: dict[object, list[int]] = defaultdict(list)
        for place, child in enumerate(children):
            places[child.tag if child.tag in _TITLES else cluster_of.get(child)].append(place)
        for key, starts in places.items():
            if key is None or len(starts) < (2 if key == "dt" else 3):
                continue
            runs = [children[start : min(end, start + _MAX_RUN)] for start, end in pairwise([*starts, len(children)])]
            if runs := _as_records(runs):
                yield runs


def _as_records(runs: list[Run]) -> list[Run]:
    """Return runs of siblings without what is foreign to them, or nothing if they follow no pattern."""
    counts = Counter(kind for run in runs for kind in {block.kind for block in run[1:]})
    tags = {block.tag for run in runs for block in run[1:] if counts[block.kind] > 1}
    runs = [[run[0], *(block for block in run[1:] if block.tag in tags and not _is_advert(block))] for run in runs]
    # What follows the list, such as a pager, would otherwise join its last record.
    longest = max(map(len, runs[:-1]))
    runs[-1] = [runs[-1][0], *(block for block in runs[-1][1:longest] if counts[block.kind] > 1)]
    enough = _REGULAR * len(runs)
    if sum(len(run) > 1 for run in runs) < enough:
        return []
    if runs[0][0].tag == "dt":
        return runs
    is_regular = max(Counter(tuple(block.tag for block in run) for run in runs).values()) >= enough
    if runs[0][0].tag not in HEADINGS:
        # A last row that stands alone and holds little is a link to more.
        is_stub = len(runs[-1]) == 1 and 2 * runs[-1][0].pieces <= runs[-2][0].pieces
        return runs[: -1 if is_stub else None] if is_regular else []
    return runs if is_regular or sum(run[0].links > 0 for run in runs) >= enough else []


def completed(page: PageSummary, runs: list[Run]) -> list[Run]:
    """Add the siblings that clustering missed because they have many more or many fewer parts than the rest."""
    if any(len(run) > 1 for run in runs):
        return runs
    members = {run[0] for run in runs}
    kinds = {member.kind for member in members}
    counts = Counter(feature for member in members for feature in page.shape(member))
    usual = frozenset(feature for feature, count in counts.items() if count > len(members) / 2)

    def belongs(block: Block) -> bool:
        if _differ_in_width(block, runs[0][0]):
            return False
        shape = page.shape(block)
        is_alike = len(shape & usual) >= _OVERLAP * min(len(shape), len(usual))
        return block.kind in kinds and block.characters > 0 and len(shape) >= len(usual) / 4 and is_alike

    siblings = {sibling for parent in {m.parent for m in members} if parent for sibling in parent.children}
    complete = sorted(members.union(filter(belongs, siblings - members)), key=lambda block: block.start)
    return _without_strays([[block] for block in complete]) or runs


def _without_strays(runs: list[Run]) -> list[Run]:
    """Drop a table's header rows, and the adverts in a list that is not itself one of adverts."""
    runs = [run for run in runs if not _is_header_row(run[0])]
    if len(runs) > 2 and _reads_as_header(runs[0][0], [run[0] for run in runs[1:]]):
        runs = runs[1:]
    # Many hidden records wait behind a "show more" button, but one or two are templates for a script.
    if sum(run[0].is_hidden for run in runs) < 3:
        runs = [run for run in runs if not run[0].is_hidden]
    kept = [run for run in runs if not _is_advert(run[0])]
    return kept if len(kept) > len(runs) / 2 else runs


def _is_header_row(block: Block) -> bool:
    return block.tag == "tr" and all(cell.tag == "th" for cell in block.children)


def _reads_as_header(row: Block, others: list[Block]) -> bool:
    """Return whether a table's first row has no numbers although all the others have, as a header of `td` would."""
    if row.tag != "tr" or _DIGIT.search(row.element.text) or row.links:
        return False
    return all(_DIGIT.search(other.element.text) for other in others)


def _is_advert(block: Block) -> bool:
    classes = (block.classes or "").lower()
    return "ad" in classes and bool(_ADVERT.search(classes))
