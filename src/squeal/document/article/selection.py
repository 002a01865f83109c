"""Choosing the blocks to keep, given each one's chance of being content.

The classifier judges text piece by piece. The rules here make a whole document of its choice, with no holes in it.
"""

from __future__ import annotations

import re
from functools import lru_cache

import numpy as np

from squeal.document.article.blocks import Blocks, Flags, Numbers
from squeal.document.decoding import Tree
from squeal.document.visible import HEADINGS

# These were chosen by cross-validation.
SWITCH_COST = 1  # bytes of text that it costs to treat a block otherwise than its parent
BLOCK_WEIGHT = 20  # bytes added to each block's size
BULK = 0.9  # of the chosen text, which the root of a manual's page holds
CODE_SHARE = 0.15  # of the chosen blocks, which hold code on a manual's page

_FRAME_NAME = re.compile(
    r"<(?:nav|aside|footer|form|button|dialog)>|nav(?:bar|igation|header|footer)?|menu|sidebar|breadcrumbs?|footer"
    r"|toolbar|pagination|pager|share|sharing|social|related|comments|feedback|avatar|ads?|navbox|catlinks"
).fullmatch
_NOTE_NAMES = ("note", "footnote", "footnotes", "admonition")  # manuals write these as `aside`
_BOX_TAGS = frozenset({"div", "section", "table", "ul", "header", "nav", "aside", "footer", "form", "button", "dialog"})
_PROSE_TAGS = frozenset(
    {"p", "ul", "ol", "li", "dl", "dt", "dd", "blockquote", "pre", "table", "caption", "tr", "th", "td", *HEADINGS}
)
_FIGURE_TAGS = ("figure", "figcaption")
_MANUAL_TOOLS = ("docutils", "sphinx", "mkdocs", "docbook", "javadoc", "doxygen", "rustdoc", "docusaurus", "mediawiki")
_MADE_AS_MANUAL = ",".join(["a.headerlink", *(f"meta[name=generator i][content*={tool} i]" for tool in _MANUAL_TOOLS)])


def select_blocks(blocks: Blocks, chances: Numbers, tree: Tree) -> list[bool]:
    """Return whether each block is kept. `chances` has a value for each block with text."""
    sizes = blocks.sizes[blocks.with_text]
    is_frame = np.array(list(map(_is_frame, blocks.tags, blocks.names)))
    gains = np.where(is_frame & (blocks.within(blocks.sizes) == 0), -2.0 * SWITCH_COST, 0)  # such as a row of icons
    gains[blocks.with_text] = (chances - _threshold(chances, sizes)) * (sizes + BLOCK_WEIGHT)
    kept = _smooth(blocks.parents, gains.tolist(), np.where(_is_inseparable(blocks), np.inf, SWITCH_COST).tolist())

    follows_parent = [
        tag in _FIGURE_TAGS or (tag in _PROSE_TAGS and len(names) == 1)
        for tag, names in zip(blocks.tags, blocks.names, strict=True)
    ]
    for at, parent in enumerate(blocks.parents):
        kept[at] = kept[at] or (follows_parent[at] and kept[parent])
    if _is_manual(blocks, kept, tree):
        kept = _whole_document(blocks, kept, is_frame)
    _keep_headings(blocks, kept, is_frame)
    return kept


@lru_cache(maxsize=8192)
def _is_frame(tag: str, names: frozenset[str]) -> bool:
    return tag in _BOX_TAGS and any(map(_FRAME_NAME, names)) and names.isdisjoint(_NOTE_NAMES)


def _threshold(chances: Numbers, sizes: Numbers) -> float:
    """Return the cut that maximises the expected F1, which is half of that maximum (Lipton et al., 2014)."""
    order = np.argsort(-chances)
    return float(np.max(np.cumsum((chances * sizes)[order]) / (np.cumsum(sizes[order]) + chances @ sizes)))


def _is_inseparable(blocks: Blocks) -> Numbers:
    """Return whether each block is part of a listing of code or a table of data, which go or stay whole."""
    tables = blocks.tagged("table")
    wholes = blocks.tagged("pre") + tables * (blocks.within(tables) == 1) * (blocks.within(blocks.tagged("th")) > 0)
    return blocks.along_path(wholes) - wholes


def _smooth(parents: list[int], gains: list[float], costs: list[float]) -> list[bool]:
    """Return the choice with the highest total gain, less a cost for each block that differs from its parent.

    This is the Viterbi algorithm on a tree. A block with no text, such as a picture, follows its parent.
    """
    for at in range(len(parents) - 1, 0, -1):
        gains[parents[at]] += max(-costs[at], min(costs[at], gains[at]))
    kept = [gains[0] > 0]
    for at in range(1, len(parents)):
        kept.append(gains[at] > 0 if abs(gains[at]) > costs[at] else kept[parents[at]])
    return kept


def _is_manual(blocks: Blocks, kept: list[bool], tree: Tree) -> bool:
    """Return whether the page is reference material, whose indexes and lists of links are content too."""
    chosen = np.sign(blocks.sizes) * kept
    return (
        bool(chosen @ np.sign(blocks.code) > CODE_SHARE * chosen.sum()) or tree.select_one(_MADE_AS_MANUAL) is not None
    )


def _whole_document(blocks: Blocks, kept: list[bool], is_frame: Flags) -> list[bool]:
    """Return all of the block that holds the bulk of the kept text, less the frame inside it."""
    inside = blocks.within(blocks.sizes * kept)
    path = np.flatnonzero(inside >= BULK * inside[0]).tolist()
    landmark = next((at for at in reversed(path) if blocks.names[at] & {"<main>", "<article>", "main"}), None)
    root = landmark or path[-1]
    in_root = (root <= np.arange(len(blocks))) & (np.arange(len(blocks)) < blocks.ends[root])
    # A chapter may be about menus or comments, and be named so. Then it has paragraphs that were kept.
    has_prose = blocks.within(blocks.tagged("p", "pre", *HEADINGS) * kept) > 0
    in_frame = blocks.along_path(is_frame * ~has_prose * (inside < inside[0] / 2)) > 0
    return list((in_root | (np.array(kept) & (landmark is None))) & ~in_frame)


def _keep_headings(blocks: Blocks, kept: list[bool], is_frame: Flags) -> None:
    """Keep the headline, and each heading directly above text that is kept."""
    in_frame = blocks.along_path(is_frame * (blocks.within(blocks.sizes * kept) == 0))
    for at in reversed(np.flatnonzero(blocks.tagged(*HEADINGS) * (in_frame == 0)).tolist()):
        end = blocks.ends[at]
        following = blocks.with_text[np.searchsorted(blocks.with_text, end) :]
        if at == blocks.headline or (len(following) and kept[following[0]]):
            kept[at:end] = [True] * (end - at)
