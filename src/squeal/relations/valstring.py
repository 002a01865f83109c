from squeal.planner.signature import Access, Key
from squeal.relations.relation import Column, Relation

VALSTRING = Relation(
    "valstring",
    "Every string that has an id: URLs, anchors, headings and attribute values.",
    [
        Column("value_id", "INTEGER", "the id", "s.id"),
        Column("vcvalue", "TEXT", "the string, if under 256 characters", "iif(length(s.text) < 256, s.text)"),
        Column("textvalue", "TEXT", "the string, if longer", "iif(length(s.text) >= 256, s.text)"),
    ],
    accesses=[Access((Key("value_id"),))],
    source="squeal_string s",
    where="s.text IS NOT NULL",
    unbound_order=2,
)
