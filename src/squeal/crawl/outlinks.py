"""The links of a visited page, whether it was just parsed or was stored already."""

from __future__ import annotations

from squeal.crawl.selection import Outlinks
from squeal.store.database import Store
from squeal.store.writer import Content, Visit

_DOCUMENT = "SELECT b.sha256, d.nofollow FROM squeal_document d JOIN squeal_body b ON b.id = d.body_id WHERE d.id = ?"


def outlinks(store: Store, visit: Visit, obey_nofollow: bool) -> Outlinks | None:
    if isinstance(visit.content, Content):
        sha256, nofollow = visit.content.body.sha256, visit.content.facts.nofollow
        dests, rels = visit.content.links.dests, visit.content.links.rels
    elif visit.content and (found := store.rows(_DOCUMENT, (visit.content,))):  # it may have been pruned meanwhile
        ((sha256, nofollow),) = found
        sql = "SELECT s.text, l.rel FROM squeal_link l JOIN squeal_string s ON s.id = l.dest_id WHERE l.document_id = ?"
        rows = store.rows(sql, (visit.content,))
        dests, rels = [dest for dest, _ in rows], [rel for _, rel in rows]
    else:
        return None
    body, followed = sha256, dict.fromkeys(dests)
    if obey_nofollow and nofollow:
        return Outlinks(visit.final_url, body, (), followed)
    marked = {rel for rel in set(rels) if obey_nofollow and rel and "nofollow" in rel.replace(",", " ").split()}
    if not marked:
        return Outlinks(visit.final_url, body, followed, ())
    followed = dict.fromkeys(dest for dest, rel in zip(dests, rels, strict=True) if rel not in marked)
    return Outlinks(visit.final_url, body, followed, [dest for dest in dests if dest not in followed])
