"""Formulas as TeX."""

from __future__ import annotations

import re

from turbohtml import Element, Text

_MAX_DEPTH = 50  # of MathML elements; what lies deeper is given as its bare characters
_STYLE_WRAPPER = re.compile(r"\{\\(?:display|text)style\s(.*)\}", re.DOTALL)
_COMMENT = re.compile(r"(?<!\\)%.*\n")
_ANNOTATIONS = ("annotation", "annotation-xml", "mphantom")
_SPECIAL = re.compile(r"[{}%#&$_]")
_INVISIBLE_OPERATORS = dict.fromkeys(range(0x2061, 0x2065))
# How MathML's layout elements arrange their children, by their number.
_LAYOUTS = {
    ("msup", 2): "{}^{{{}}}",
    ("mover", 2): "{}^{{{}}}",
    ("msub", 2): "{}_{{{}}}",
    ("munder", 2): "{}_{{{}}}",
    ("msubsup", 3): "{}_{{{}}}^{{{}}}",
    ("munderover", 3): "{}_{{{}}}^{{{}}}",
    ("mfrac", 2): r"\frac{{{}}}{{{}}}",
    ("mroot", 2): r"\sqrt[{1}]{{{0}}}",
}
# The others take any number: what comes before, between and after them.
_SEQUENCES = {
    "msqrt": (r"\sqrt{", "", "}"),
    "mfenced": ("(", ",", ")"),
    "mtext": (r"\text{", "", "}"),
    "mtable": (r"\begin{matrix}", r" \\ ", r"\end{matrix}"),
    "mtr": ("", " & ", ""),
}


def tex_of(math: Element) -> str:
    """Return a MathML formula as one line of TeX: its author's own if the markup has that, or else a translation."""
    notes = (note.text for note in math.iter_elements("annotation") if "tex" in (note.attr("encoding") or "").lower())
    return bare_tex(next(notes, None) or math.attr("alttext") or _translated(math, _MAX_DEPTH))


def bare_tex(written: str) -> str:
    """Return TeX as one line, without its comments or a wrapper that only sets its size."""
    tex = " ".join(_COMMENT.sub("", written).split())
    return wrapped[1].strip() if (wrapped := _STYLE_WRAPPER.fullmatch(tex)) else tex


def _translated(node: Element | Text, depth_left: int) -> str:
    if isinstance(node, Text) or not depth_left:
        return _SPECIAL.sub(r"\\\g<0>", node.text.strip().translate(_INVISIBLE_OPERATORS))
    parts = [
        _translated(child, depth_left - 1)
        for child in node
        if (isinstance(child, Text) and child.data.strip())
        or (isinstance(child, Element) and child.tag not in _ANNOTATIONS)
    ]
    if layout := _LAYOUTS.get((node.tag, len(parts))):
        return layout.format(*parts)
    before, between, after = _SEQUENCES.get(node.tag, ("", "", ""))
    return before + between.join(parts) + after
