"""Find the pages that a statement cannot read inside, so that no answer is empty without a word.

There are three kinds: a page that failed, a script shell, and a type that lacks the wanted part. Each function here
reports one kind to the job, which sums them by cause. `Relation.rows_for` calls them for every relation.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from squeal.document.problems import Kind
from squeal.document.readers import media_type
from squeal.net.addresses import PRIVATE_ADDRESS, VPN_ADDRESSES
from squeal.pages.job import Job
from squeal.pages.pages import RELATIVE_REFERENCE
from squeal.pages.problems import SHELL, STILL_EMPTY
from squeal.permissions import Permission
from squeal.store import bodies, renderings
from squeal.store.database import Store
from squeal.store.history import status_of
from squeal.store.visits import Page


def report_failures(job: Job, pages: Iterable[Page]) -> None:
    for page in pages:
        if page.verdict not in ("ok", "skipped"):  # skipping one has made the answer partial already
            cause = page.error or page.verdict
            is_doubtful = page.verdict != "refused" and job.typed_urls.may_be_relative(page.url)
            job.report_page(page.url, f"{cause}; {RELATIVE_REFERENCE}" if is_doubtful else cause)


def report_remedies(job: Job, pages: Iterable[Page]) -> None:
    """Report only the refusals that the user can lift, since a verdict alone does not say how."""
    remedies = PRIVATE_ADDRESS, VPN_ADDRESSES, RELATIVE_REFERENCE, *(each.remedy for each in Permission)
    report_failures(job, (page for page in pages if page.error and page.error.endswith(remedies)))


def report_other_failures(job: Job, store: Store, pages: Iterable[Page], shown: range) -> None:
    """Report the failures with no reply, or with a status outside those that the relation's own rows show."""
    failed = (page for page in pages if page.verdict != "ok")
    report_failures(job, (page for page in failed if (status_of(store, page.visit_id) or 0) not in shown))


def report_shells(job: Job, store: Store, pages: Sequence[Page]) -> None:
    """Report the pages that scripts have yet to fill, and those that they may have filled only in part."""
    document_ids = [page.document_id for page in pages]
    shells, warnings = bodies.shells_among(store, document_ids), renderings.warnings_among(store, document_ids)
    for page in pages:
        for cause, kind in warnings.get(page.document_id or 0, ()):
            job.report_page(page.addresses[-1], cause, kind)
        if page.document_id in shells:
            job.report_page(page.url, STILL_EMPTY if shells[page.document_id] else SHELL, Kind.NOT_LOADED)


def report_types(job: Job, store: Store, pages: Sequence[Page], parts: Collection[str], what: str) -> None:
    """Report the pages whose type lacks all these parts, which the user calls `what`, or whose body has a problem."""
    others = bodies.other_types_among(store, [page.document_id for page in pages])
    causes = {}
    for document_id, document in bodies.load_documents(store, others):
        if not any(map(document.has, parts)):
            causes[document_id] = f"{what} cannot be read from {media_type(document.body, others[document_id])}"
        elif document.problem:
            causes[document_id] = document.problem
    for page in pages:
        if page.document_id in causes:
            job.report_page(page.url, causes[page.document_id])


def report_linkless(job: Job, store: Store, pages: Sequence[Page]) -> None:
    """Report the working pages whose links a crawl cannot see."""
    report_shells(job, store, pages)
    report_types(job, store, pages, ["links"], "links")
