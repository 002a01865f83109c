from squeal.planner.signature import Access, Key
from squeal.relations.relation import Column, Context, Relation, Request, Rows, Shape
from squeal.store import strings


def _strings(context: Context, request: Request) -> Rows:
    return [(value_id, text) for value_id, _, text, _ in strings.look_up(context.store, request.values)]


VALSTRING = Relation(
    "valstring",
    "Every string that has an id: URLs, anchors, headings and attribute values.",
    [
        Column("value_id", "INTEGER", "the id", "w.id"),
        Column("vcvalue", "TEXT", "the string, if under 256 characters", "iif(length(w.text) < 256, w.text)"),
        Column("textvalue", "TEXT", "the string, if longer", "iif(length(w.text) >= 256, w.text)"),
    ],
    accesses=[Access((Key("value_id"),))],
    fill=_strings,
    stored="SELECT id, text FROM squeal_string WHERE text IS NOT NULL",
    shape=Shape("strings", ("id INTEGER PRIMARY KEY", "text TEXT")),
    over_store=True,
    unbound_order=2,
)
