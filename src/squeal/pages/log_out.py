"""Keep away from the links that would end the user's session."""

from __future__ import annotations

from squeal import urls
from squeal.document import sign_in
from squeal.pages.job import Job
from squeal.pages.sessions import credentials_of
from squeal.store.backlinks import outlinks, some_anchors_to
from squeal.store.database import Store
from squeal.store.writer import Content, Visit

LOG_OUT_LINK = "a log-out link"


def would_log_out(job: Job, store: Store, url: str) -> bool:
    """Tell whether asking for a URL may end the user's session, and say so. One that the user wrote is asked for."""
    if not job.credentials.at(url).signs_in or url in job.written_hosts.urls():
        return False
    is_known = url in job.state.log_out_links or sign_in.is_log_out_url(url)
    if not is_known and not any(
        sign_in.is_log_out_link(page, url, anchor) for page, anchor in some_anchors_to(store, url)
    ):
        return False
    job.notice(f"log-out links at {urls.authority(url)} are not followed, since that would end your session")
    return True


def note_log_out_links(job: Job, store: Store, visit: Visit) -> list[str]:
    """Return a page's links that would end the user's session, which the job will not follow from anywhere.

    A crawl needs this because it goes on before the page and its anchors are in the store.
    """
    if not job.credentials.exist or not visit.content or not credentials_of(job, visit).signs_in:
        return []
    if isinstance(visit.content, Content):
        links = list(zip(visit.content.links.dests, visit.content.links.anchors, strict=True))
    else:
        links = [(dest_url, anchor) for dest_url, anchor, _ in outlinks(store, visit.content)]
    found = [dest_url for dest_url, anchor in links if sign_in.is_log_out_link(visit.final_url, dest_url, anchor)]
    job.state.log_out_links.update(found)
    return [url for url in found if would_log_out(job, store, url)]
