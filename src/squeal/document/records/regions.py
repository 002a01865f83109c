"""Finding a page's main list.

As in MDR (Liu, Grossman and Zhai, 2003), a list is a run of similar subtrees, and a record may span several siblings.
Elements are grouped by their tag path first (Miao et al., 2009), which joins the rows of a grid and the parts of a
list that headings divide. The constants were set by judgement, and then adjusted with benchmarks/listings.py.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from itertools import filterfalse, pairwise
from math import sqrt
from operator import itemgetter
from statistics import fmean

from turbohtml import Element

from squeal.document.records.blocks import Block, Blocks, jaccard
from squeal.document.visible import HEADINGS

Run = list[Block]  # the siblings that make one record

_SIMILAR = 0.5  # Jaccard similarity of shapes
_SIMILAR_IF_SAME_CLASS = 0.25
_OVERLAP = 0.7  # the share of the smaller shape that is in the larger
_MAX_CLUSTERS = 12  # the most recent of a tag path, with which an element is compared
_MAX_RUN = 12  # siblings in one record
_REGULAR = 0.7  # the share of records that must follow a pattern
_LONG = 400  # characters, beyond which a record counts for no more
_PARAGRAPH = 80  # characters
_SECTION = 200  # characters of plain paragraphs under a heading
_FRAME_WEIGHT = 0.1
_HIDDEN_WEIGHT = 0.2
_WEIGHT_BY_PIECES = (0, 0.15, 0.45, 0.8, 1)
_PROSE_PER_POINT = 10  # characters of an article that outweigh one point of a list's score
_PROSE_BELOW = 0.15  # shops put long texts for search engines under their lists
_FEW = 8  # records
_MAX_PARTS = 20
_PART_SCORE = 0.2  # as a share of the best list's
_PART_SIMILAR = 0.2

_PAGER = (
    "a[rel~=next],a[rel~=prev],a.next,a.prev,.next > a,[class*=pagina i],[class*=pager i],[class*=paging i],"
    "[aria-label*=pagina i],a[href*='page='],a[href*='/page/']"
)
_NEVER_RECORDS = frozenset({"td", "th", "b", "i", "em", "strong", "code", "pre", "label", "button", "img", "thead"})
_TITLES = HEADINGS | {"dt"}
_DIGIT = re.compile(r"\d")
_ADVERT = re.compile(r"(?<![a-z])(?:ads?|advert\w*|adsbygoogle)(?![a-z])")


@dataclass(slots=True, eq=False)
class _Cluster:
    """Elements with the same tag path and a similar shape."""

    shape: frozenset[object]
    members: list[Block]


def main_list(body: Element) -> list[list[list[Element]]]:
    """Return the parts of the page's main list, each as the elements of its records, or nothing if it has none."""
    blocks = Blocks(body)
    clusters = _clusters(blocks)
    candidates = filterfalse(_is_prose, [*_single_element_lists(clusters), *_sibling_run_lists(blocks, clusters)])
    ranked = sorted(((_score(blocks, runs), runs) for runs in candidates), key=itemgetter(0), reverse=True)
    if not ranked:
        return []
    # A list that goes on over several pages is in one piece, and what else is on them would be repeated.
    parts = [ranked[0][1]] if body.select_one(_PAGER) else _with_like_lists(blocks, ranked)
    parts = [_completed(blocks, _grid_cells(blocks, runs) or runs) for runs in parts]
    if not _is_main(blocks, parts):
        return []
    return [[[block.element for block in run] for run in runs] for runs in parts]


def _with_like_lists(blocks: Blocks, ranked: list[tuple[float, list[Run]]]) -> list[list[Run]]:
    """Return the best list with those that resemble it and are not much smaller, as on the front page of a shop."""
    best_score, best = ranked[0]
    parts, covered, shape = [best], _covered(best), blocks.shape(best[0][0])
    for score, runs in ranked[1:_MAX_PARTS]:
        is_like = score > _PART_SCORE * best_score and jaccard(shape, blocks.shape(runs[0][0])) >= _PART_SIMILAR
        is_simple = all(len(run) == 1 for run in (*best, *runs))
        if is_like and is_simple and not runs[0][0].in_frame and covered.isdisjoint(inside := _covered(runs)):
            parts.append(runs)
            covered |= inside
    return parts


def _covered(runs: Iterable[Run]) -> set[int]:
    return {index for run in runs for block in run for index in range(block.start, block.end)}


def _clusters(blocks: Blocks) -> list[_Cluster]:
    """Group the elements of each tag path by leader clustering."""
    by_path: dict[tuple[int, bool], list[Block]] = defaultdict(list)
    for block in blocks.all[1:]:
        if block.pieces and block.element.tag not in _NEVER_RECORDS:
            by_path[block.path, block.in_frame].append(block)
    found: list[_Cluster] = []
    for same_path in by_path.values():
        if not _has_siblings(same_path):
            continue
        clusters: list[_Cluster] = []
        for block in same_path:
            shape = blocks.shape(block)
            nearest = max(clusters[-_MAX_CLUSTERS:], key=lambda other: _fit(block, shape, other), default=None)
            if nearest and _fit(block, shape, nearest) >= 1:
                nearest.members.append(block)
            else:
                clusters.append(_Cluster(shape, [block]))
        found += clusters
    return found


def _fit(block: Block, shape: frozenset[object], cluster: _Cluster) -> float:
    """Return an element's similarity to a cluster, as a multiple of what it needs to join it."""
    last = cluster.members[-1]
    if block.parent is not last.parent and not _are_cousins(block, last):
        return 0
    is_same_class = block.kind == last.kind and "." in block.kind and block.parent is last.parent
    return jaccard(shape, cluster.shape) / (_SIMILAR_IF_SAME_CLASS if is_same_class else _SIMILAR)


def _are_cousins(first: Block, second: Block) -> bool:
    return bool(first.parent and second.parent and first.parent.kind == second.parent.kind)


def _has_siblings(members: list[Block]) -> bool:
    return len({member.parent for member in members}) < len(members)


def _single_element_lists(clusters: list[_Cluster]) -> Iterator[list[Run]]:
    for cluster in clusters:
        if _has_siblings(cluster.members) and len(runs := _without_strays([[m] for m in cluster.members])) > 1:
            yield runs


def _sibling_run_lists(blocks: Blocks, clusters: list[_Cluster]) -> Iterator[list[Run]]:
    """Yield the lists whose records each start with a member of one cluster, and go on until the next."""
    cluster_of = {member: cluster for cluster in clusters for member in cluster.members}
    for parent in blocks.all:
        if len(parent.children) < 4:
            continue
        children = [child for child in parent.children if child.pieces and not child.is_hidden]
        places: dict[object, list[int]] = defaultdict(list)
        for place, child in enumerate(children):
            places[child.element.tag if child.element.tag in _TITLES else cluster_of.get(child)].append(place)
        for key, starts in places.items():
            if key is None or len(starts) < (2 if key == "dt" else 3):
                continue
            runs = [children[start : min(end, start + _MAX_RUN)] for start, end in pairwise([*starts, len(children)])]
            if runs := _as_records(runs):
                yield runs


def _as_records(runs: list[Run]) -> list[Run]:
    """Return runs of siblings without what is foreign to them, or nothing if they follow no pattern."""
    counts = Counter(kind for run in runs for kind in {block.kind for block in run[1:]})
    tags = {block.element.tag for run in runs for block in run[1:] if counts[block.kind] > 1}
    runs = [
        [run[0], *(block for block in run[1:] if block.element.tag in tags and not _is_advert(block))] for run in runs
    ]
    # What follows the list, such as a pager, would otherwise join its last record.
    longest = max(map(len, runs[:-1]))
    runs[-1] = [runs[-1][0], *(block for block in runs[-1][1:longest] if counts[block.kind] > 1)]
    enough = _REGULAR * len(runs)
    if sum(len(run) > 1 for run in runs) < enough:
        return []
    if runs[0][0].element.tag == "dt":
        return runs
    is_regular = max(Counter(tuple(block.element.tag for block in run) for run in runs).values()) >= enough
    if runs[0][0].element.tag not in HEADINGS:
        return [run for run in runs if len(run) > 1 or run is not runs[-1]] if is_regular else []
    return runs if is_regular or sum(run[0].links > 0 for run in runs) >= enough else []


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
    return block.element.tag == "tr" and all(cell.element.tag == "th" for cell in block.children)


def _reads_as_header(row: Block, others: list[Block]) -> bool:
    """Return whether a table's first row has no numbers although all the others have, as a header of `td` would."""
    if row.element.tag != "tr" or _DIGIT.search(row.element.text) or row.links:
        return False
    return all(_DIGIT.search(other.element.text) for other in others)


def _is_advert(block: Block) -> bool:
    return bool(_ADVERT.search((block.element.attr("class") or "").lower()))


def _is_prose(runs: list[Run]) -> bool:
    """Return whether these are the paragraphs or the sections of a text."""
    return sum(_is_paragraph(run[0]) or _is_section(run) for run in runs) > (1 - _REGULAR) * len(runs)


def _is_paragraph(block: Block) -> bool:
    """Return whether this is running text. A `p` that is a record starts with a link, or a name in bold."""
    nodes = (node for node in block.element if node.text.strip())
    return block.element.tag == "p" and not isinstance(next(nodes, None), Element)


def _is_section(run: Run) -> bool:
    """Return whether this is a heading that links nowhere, over plain paragraphs."""
    parts = run if len(run) > 1 else [part for part in _unwrapped(run[0]).children if part.pieces]
    if not parts or parts[0].links or _unwrapped(parts[0], until=HEADINGS).element.tag not in HEADINGS:
        return False
    paragraphs = [part for part in parts if part.element.tag == "p"]
    return len({part.kind for part in paragraphs}) == 1 and _characters(paragraphs) > _SECTION


def _characters(run: Run) -> int:
    return sum(block.characters for block in run)


def _pieces(run: Run) -> int:
    return sum(block.pieces for block in run)


def _score(blocks: Blocks, runs: list[Run]) -> float:
    """Rate a list by its size, and by how much it looks like one of things."""
    size = sum(map(_weight, runs))
    repetition = 1 - len({run[0].parent for run in runs}) / len(runs)
    has_links = fmean(any(block.links for block in run) for run in runs)
    has_images = fmean(any(block.images for block in run) for run in runs)
    has_prices = fmean(any(block.prices for block in run) for run in runs)
    weight = (1 + has_links / 2) * (1 + has_images / 2) * (1 + has_prices)
    return float(size * repetition * weight * _regularity(blocks, runs))


def _weight(run: Run) -> float:
    """Rate a record. The square root makes many records count for more than the few groups that hold them."""
    prominence = _FRAME_WEIGHT if run[0].in_frame else _HIDDEN_WEIGHT if run[0].is_hidden else 1
    return sqrt(min(_characters(run), _LONG)) * _WEIGHT_BY_PIECES[min(_pieces(run), 4)] * prominence


def _regularity(blocks: Blocks, runs: list[Run]) -> float:
    """Return the mean similarity of neighbouring records, in shape and in their number of pieces."""
    shapes = [(frozenset().union(*map(blocks.shape, run)), _pieces(run)) for run in runs]
    return fmean(jaccard(a, b) * (min(m, n) / max(m, n)) ** 0.5 for (a, m), (b, n) in pairwise(shapes))


def _grid_cells(blocks: Blocks, runs: list[Run]) -> list[Run]:
    """Return the records inside `runs` if these are only the rows of a grid, and otherwise nothing."""
    cells = [[cell] for run in runs for row in run for cell in _unwrapped(row).children if cell.pieces]
    if len(cells) <= len(runs) or sum(map(_pieces, cells)) < sum(map(_pieces, runs)):
        return []
    is_rich = fmean(_pieces(cell) > 1 and cell[0].end - cell[0].start > 2 for cell in cells) > 0.9
    has_own_link = fmean(cell[0].links + cell[0].images > 0 or _pieces(cell) > 2 for cell in cells) > 0.9
    is_uniform = len({cell[0].kind for cell in cells}) == 1
    return cells if is_rich and has_own_link and is_uniform and _regularity(blocks, cells) > _SIMILAR else []


def _completed(blocks: Blocks, runs: list[Run]) -> list[Run]:
    """Add the siblings that clustering missed because they have many more or many fewer parts than the rest."""
    if any(len(run) > 1 for run in runs):
        return runs
    members = {run[0] for run in runs}
    kinds = {member.kind for member in members}
    counts = Counter(feature for member in members for feature in blocks.shape(member))
    usual = frozenset(feature for feature, count in counts.items() if count > len(members) / 2)

    def belongs(block: Block) -> bool:
        shape = blocks.shape(block)
        is_alike = len(shape & usual) >= _OVERLAP * min(len(shape), len(usual))
        return block.kind in kinds and block.characters > 0 and len(shape) >= len(usual) / 4 and is_alike

    siblings = {sibling for parent in {m.parent for m in members} if parent for sibling in parent.children}
    complete = sorted(members.union(filter(belongs, siblings - members)), key=lambda block: block.start)
    return _without_strays([[block] for block in complete]) or runs


def _unwrapped(block: Block, until: Container[str] = ()) -> Block:
    while len(block.children) == 1 and block.element.tag not in until:
        block = block.children[0]
    return block


def _is_main(blocks: Blocks, parts: list[list[Run]]) -> bool:
    """Return whether a list is what its page is for, and not a menu or a small part of an article."""
    best = parts[0]
    if all(run[0].is_hidden for run in best):
        return False
    if best[0][0].in_frame and not (len(best) > _FEW and all(run[0].images and _pieces(run) > 3 for run in best)):
        return False
    inside = _covered(run for runs in parts for run in runs)
    prose = sum(
        (block.characters - block.linked) * (_PROSE_BELOW if block.start > best[-1][0].start else 1)
        for block in blocks.all
        if block.element.tag == "p" and block.characters > _PARAGRAPH
        if not (block.in_frame or block.is_hidden or block.start in inside)
    )
    return prose < _PROSE_PER_POINT * sum(_score(blocks, runs) for runs in parts)
