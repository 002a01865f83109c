"""Notice that a site does not take the user's credentials, and keep its sign-in form from replacing the page."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from http import HTTPStatus

from squeal import urls
from squeal.document import Document, read_stored, sign_in
from squeal.mining.soft_404 import is_login_page
from squeal.net.keyring import Credential
from squeal.pages import refusals
from squeal.pages.credentials import Access
from squeal.pages.job import Job
from squeal.store import renderings, visits
from squeal.store.bodies import load_document
from squeal.store.compression import decompress
from squeal.store.database import Store
from squeal.store.visits import NOT_SIGNED_IN
from squeal.store.writer import Content, Visit


def unless_signed_out(job: Job, store: Store, visit: Visit, is_new: bool = False) -> Visit:
    """Return the visit, or a `blocked` one if it met a demand to sign in where the user has an account.

    That is so if they give credentials, or did for the stored page. `is_new` says that there is no such page.
    """
    if visit.is_signed_out or (visit.status is None and not visit.hops):
        return visit
    has_account = credentials_of(job, visit).signs_in or (
        not is_new and visits.fetched_with_credentials(store, [visit.url])
    )
    if has_account and (sign := _sign_of_refusal(job, store, visit, is_new)):
        return replace(visit, verdict="blocked", error=sign + NOT_SIGNED_IN, content=None, is_signed_out=True)
    return visit


def advise(job: Job, visit: Visit) -> None:
    """Say what to do about credentials that had expired, were refused, or did not go where the visit ended."""
    if not job.credentials.exist and not visit.is_signed_out:
        return
    *via, landing = visit.addresses
    host, access = urls.authority(visit.url), job.credentials.at(landing, via)
    credentials = credentials_of(job, visit).sent
    if expired := [credential for credential in credentials if credential.has_expired]:
        job.notice(f"your login cookies for {host} have expired: {_remedies(expired)}")
    elif Access(access.withheld).signs_in and not is_login_page(landing) and visit.status:
        origin = urls.origin(landing)
        job.notice(
            f"{origin} was asked without your credentials, which never follow a redirect to another origin, "
            f"nor go from HTTPS to HTTP: write {origin} itself"
        )
    elif visit.is_signed_out and credentials:
        problem = "your session has expired, or the credentials are wrong"
        job.notice(f"{host} asks you to sign in, so {problem}: {_remedies(credentials)}")
    elif visit.is_signed_out:
        job.notice(f"{host} asks you to sign in: give the credentials that it had before, or run squeal login")
    else:
        note_unsent_header(job, landing, visit.status, access)


def note_unsent_header(job: Job, url: str, status: int | None, access: Access) -> None:
    """Say so if a server asks for credentials, and was not given those that came by flag."""
    if status == HTTPStatus.UNAUTHORIZED and job.settings.send_header and not access.sent:
        job.notice(f"{urls.origin(url)} did not get send-header, which goes only to the hosts that you wrote")


def _sign_of_refusal(job: Job, store: Store, visit: Visit, is_new: bool) -> str:
    """Gather what `refusals` judges by, and warn of a sign-in form that it lets pass."""
    old = None if is_new else visits.latest_good_visit(store, visit.url)
    was_private = bool(old and old.age.credentials)
    evidence = refusals.Evidence(
        document=_document(store, visit.final_url, visit.content),
        has_expired=any(credential.has_expired for credential in credentials_of(job, visit).sent),
        signs_in_at=lambda url: job.credentials.at(url).signs_in,
        was_private=was_private,
        old_document=lambda: _document(store, visit.url, old.document_id if old else None),
        old_requests=lambda: renderings.requests_of(store, old.document_id) if old and was_private else (),
    )
    sign = refusals.sign_of_refusal(visit, evidence)
    if not sign and evidence.document and not is_login_page(visit.url) and sign_in.has_sign_in_form(evidence.document):
        job.notice(f"pages at {urls.authority(visit.url)} offer a sign-in form, so you may not be signed in there")
    return sign


def credentials_of(job: Job, visit: Visit) -> Access:
    """Return all the credentials that may have gone into a visit."""
    return job.credentials.of_page(visit.addresses, is_rendered=job.policy.render_mode(visit.final_url) != "never")


def _remedies(credentials: Sequence[Credential]) -> str:
    return ", or ".join(dict.fromkeys(credential.remedy for credential in credentials))


def _document(store: Store, url: str, content: Content | int | None) -> Document | None:
    if not isinstance(content, Content):
        return load_document(store, content) if content else None
    facts = content.facts
    return read_stored(url, decompress(content.body.compressed), content.content_type, facts.encoding, facts.is_html)
