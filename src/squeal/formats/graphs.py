"""Write directed graphs with weighted edges as GraphML and GEXF."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

from squeal.formats.escaping import legal_in_xml

_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


class Node(NamedTuple):
    id: str
    label: str
    values: Sequence[str | int | None]  # one for each of the graph's attributes


class Graph(NamedTuple):
    attributes: Mapping[str, str]  # name -> "string" or "long", which both formats know
    nodes: Iterable[Node]
    edges: Iterable[tuple[str, str, int]]


def graphml(graph: Graph) -> Iterator[str]:
    attributes = {"label": "string", **graph.attributes}
    yield _DECLARATION + '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for name, kind in attributes.items():
        yield f'<key id="{name}" for="node" attr.name="{name}" attr.type="{kind}"/>\n'
    yield '<key id="weight" for="edge" attr.name="weight" attr.type="long"/>\n<graph edgedefault="directed">\n'
    for node in graph.nodes:
        values = _known(attributes, (node.label, *node.values))
        data = "".join(f'<data key="{name}">{_text(value)}</data>' for name, value in values)
        yield f"<node id={_quoted(node.id)}>{data}</node>\n"
    for source, target, weight in graph.edges:
        yield f'<edge source={_quoted(source)} target={_quoted(target)}><data key="weight">{weight}</data></edge>\n'
    yield "</graph>\n</graphml>\n"


def gexf(graph: Graph) -> Iterator[str]:
    yield _DECLARATION + '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n'
    yield '<graph mode="static" defaultedgetype="directed">\n<attributes class="node">\n'
    for name, kind in graph.attributes.items():
        yield f'<attribute id="{name}" title="{name}" type="{kind}"/>\n'
    yield "</attributes>\n<nodes>\n"
    for node in graph.nodes:
        values = _known(graph.attributes, node.values)
        data = "".join(f'<attvalue for="{name}" value={_quoted(value)}/>' for name, value in values)
        yield f"<node id={_quoted(node.id)} label={_quoted(node.label)}><attvalues>{data}</attvalues></node>\n"
    yield "</nodes>\n<edges>\n"
    for number, (source, target, weight) in enumerate(graph.edges):
        yield f'<edge id="{number}" source={_quoted(source)} target={_quoted(target)} weight="{weight}"/>\n'
    yield "</edges>\n</graph>\n</gexf>\n"


def _known(names: Iterable[str], values: Iterable[str | int | None]) -> list[tuple[str, str]]:
    return [(name, str(value)) for name, value in zip(names, values, strict=True) if value is not None]


def _text(text: str) -> str:
    return escape(legal_in_xml(text), {"\r": "&#13;"})


def _quoted(text: str) -> str:
    return quoteattr(legal_in_xml(text))
