"""The text of a whole page, or of a large part of one, in half the time of a walk through it.

It is the text that `visible.lines` defines. Here Python looks only at the few elements that do not read as they are
written, and the parser's own code unwraps the inline ones, which leaves a run of text for each line.
"""

from __future__ import annotations

from typing import cast

from turbohtml import Element, Node, Text

from squeal.document.hiding import perhaps_hidden
from squeal.document.visible import BLOCKS, CELLS, INLINE, REWRITTEN, UNSEEN, collapse, stand_in, stands_apart

_UNSEEN = ",".join(sorted(UNSEEN))
# The commonest tags are named first, which spares comparing most elements with every name.
_NOT_BLOCKS = f"a,span,code,:not(div,li,p,{','.join(sorted(BLOCKS))})"


def take_text(root: Element, *, with_hidden: bool = False) -> str:
    """Return the `lines` under `root`, joined by line feeds. This uses `root` up: its inline markup is lost."""
    # All is judged before anything is changed, since the rules look at an element's neighbours.
    special = [*root.iter_elements(REWRITTEN), *(() if with_hidden else perhaps_hidden(root))]
    stand_ins = {element: text for element in special if (text := stand_in(element, with_hidden)) is not None}
    touching = (element for element in root.iter_elements(INLINE) if type(element.previous_sibling) is Element)
    apart = [element for element in touching if element not in stand_ins and stands_apart(element)]

    for element in apart:
        element.insert_before(Text(" "))
    for element, text in stand_ins.items():
        element.replace_with(Text(text))
    root.remove(_UNSEEN)
    for cell in list(root.iter_elements(CELLS)):
        cell.insert_before(Text(" "))
        cell.insert_after(Text(" "))
    for remark in cast(list[Node], root.xpath(".//comment() | .//processing-instruction()")):
        remark.extract()
    root.strip_tags(_NOT_BLOCKS).normalize()
    return "\n".join([line for run in root.stripped_strings if (line := collapse(run))])
