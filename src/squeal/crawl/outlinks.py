"""The links of a visited page, whether it was just parsed or was stored already."""

from __future__ import annotations

from squeal.crawl.selection import Outlinks
from squeal.store.database import Store
from squeal.store.writer import Content, Visit


def outlinks(store: Store, visit: Visit, obey_nofollow: bool) -> Outlinks | None:
    if isinstance(visit.content, Content):
        sha256, nofollow = visit.content.body.sha256, visit.content.facts.nofollow
        links = dict.fromkeys([(link[0], link[3]) for link in visit.content.facts.links])
    elif visit.content:
        sql = "SELECT b.sha256, d.nofollow FROM squeal_document d JOIN squeal_body b ON b.id = d.body_id WHERE d.id = ?"
        ((sha256, nofollow),) = store.rows(sql, (visit.content,))
        sql = "SELECT s.text, l.rel FROM squeal_link l JOIN squeal_string s ON s.id = l.dest_id WHERE l.document_id = ?"
        links = dict.fromkeys(store.rows(sql, (visit.content,)))
    else:
        return None
    page = Outlinks(visit.final_url, int.from_bytes(sha256[:7]), [], [])
    for url, rel in links:
        is_left = obey_nofollow and (nofollow or (rel and "nofollow" in rel.replace(",", " ").split()))
        (page.nofollow if is_left else page.followed).append(url)
    return page
