"""Notice that a site does not take the user's credentials, and keep its sign-in form from replacing the page."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from squeal import urls
from squeal.browser.interface import Loaded
from squeal.document import Document, read_stored, sign_in
from squeal.mining.soft_404 import is_login_page
from squeal.net.keyring import Credential
from squeal.net.replies import Reply
from squeal.pages.credentials import Access
from squeal.pages.job import Job
from squeal.pages.typed import without_user
from squeal.store import renderings, visits
from squeal.store.backlinks import outlinks, some_anchors_to
from squeal.store.bodies import load_document
from squeal.store.compression import decompress
from squeal.store.database import Store
from squeal.store.visits import NOT_SIGNED_IN
from squeal.store.writer import Content, Visit

LOG_OUT_LINK = "a log-out link"

_UNAUTHORIZED = 401
_FORBIDDEN = 403
_NOT_FOUND = 404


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
    if not job.credentials.exist or not visit.content or not _credentials_of(job, visit).signs_in:
        return []
    if isinstance(visit.content, Content):
        links = list(zip(visit.content.links.dests, visit.content.links.anchors, strict=True))
    else:
        links = [(dest_url, anchor) for dest_url, anchor, _ in outlinks(store, visit.content)]
    found = [dest_url for dest_url, anchor in links if sign_in.is_log_out_link(visit.final_url, dest_url, anchor)]
    job.state.log_out_links.update(found)
    return [url for url in found if would_log_out(job, store, url)]


def without_secrets(job: Job, reply: Reply, access: Access) -> Reply:
    """Return the reply with asterisks for the secrets that it repeats."""
    masked = access.masking().reply(reply) if access.sent else reply
    if masked.body != reply.body:
        job.notice(f"pages at {urls.authority(reply.url)} repeat a secret of yours, which is kept as asterisks")
    return masked


def unless_signed_out(job: Job, store: Store, visit: Visit, is_new: bool = False) -> Visit:
    """Return the visit, or a `blocked` one if it met a demand to sign in where the user has an account.

    That is so if they give credentials, or did for the stored page. `is_new` says that there is no such page.
    """
    if _is_signed_out(visit) or (visit.status is None and not visit.hops):
        return visit
    has_account = _credentials_of(job, visit).signs_in or (
        not is_new and visits.fetched_with_credentials(store, [visit.url])
    )
    if has_account and (sign := _sign_of_refusal(job, store, visit)):
        return replace(visit, verdict="blocked", error=sign + NOT_SIGNED_IN, content=None)
    return visit


def advise(job: Job, visit: Visit) -> None:
    """Say what to do about credentials that had expired, were refused, or did not go where the visit ended."""
    if not job.credentials.exist and not _is_signed_out(visit):
        return
    *via, landing = visit.addresses
    host, access = urls.authority(visit.url), job.credentials.at(landing, via)
    credentials = _credentials_of(job, visit).sent
    if expired := [credential for credential in credentials if credential.has_expired]:
        job.notice(f"your login cookies for {host} have expired: {_remedies(expired)}")
    elif Access(access.withheld).signs_in and not is_login_page(landing) and visit.status:
        origin = urls.origin(landing)
        job.notice(
            f"{origin} was asked without your credentials, which never follow a redirect to another origin, "
            f"nor go from HTTPS to HTTP: write {origin} itself"
        )
    elif _is_signed_out(visit) and credentials:
        problem = "your session has expired, or the credentials are wrong"
        job.notice(f"{host} asks you to sign in, so {problem}: {_remedies(credentials)}")
    elif _is_signed_out(visit):
        job.notice(f"{host} asks you to sign in: give the credentials that it had before, or run squeal login")
    else:
        note_unsent_header(job, landing, visit.status, access)


def note_unsent_header(job: Job, url: str, status: int | None, access: Access) -> None:
    """Say so if a server asks for credentials, and was not given those that came by flag."""
    if status == _UNAUTHORIZED and job.settings.send_header and not access.sent:
        job.notice(f"{urls.origin(url)} did not get send-header, which goes only to the hosts that you wrote")


def _sign_of_refusal(job: Job, store: Store, visit: Visit) -> str:
    if visit.status == _UNAUTHORIZED or _is_hidden_now(job, store, visit):
        return visit.error or ""
    if is_login_page(visit.url):  # which the user may well ask for
        return ""
    if refusal := _refusal_of_data(job, store, visit):
        return refusal
    document = _document(store, visit.final_url, visit.content)
    if visit.hops and is_login_page(visit.final_url) and (not document or sign_in.is_little_but_a_form(document)):
        return "a redirect to a sign-in page"
    return _sign_in_content(job, store, visit, document) if document else ""


def _sign_in_content(job: Job, store: Store, visit: Visit, document: Document) -> str:
    has_form = sign_in.has_sign_in_form(document)
    if not has_form and not sign_in.has_sign_in_link(document):
        return ""
    old = visits.latest_good_visit(store, visit.url)
    before = _document(store, visit.url, old.document_id if old else None)
    if not has_form:
        return "a request to sign in, in place of the page" if sign_in.is_sign_in_notice(document, before) else ""
    if sign_in.is_little_but_a_form(document) or (before and not sign_in.has_sign_in_form(before)):
        return "a redirect to a sign-in page" if visit.hops else "a sign-in form in place of the page"
    job.notice(f"pages at {urls.authority(visit.url)} offer a sign-in form, so you may not be signed in there")
    return ""


def _refusal_of_data(job: Job, store: Store, visit: Visit) -> str:
    """Describe a refusal of the data that a rendered page needs from its site. Its shell is often open to anyone."""
    source = visit.content.rendered_from if isinstance(visit.content, Content) else None
    if source is None:
        return ""
    site = urls.site(visit.final_url)
    data = [request for request, body in source.requests if urls.site(request.url) == site and (body or request.error)]
    refused = [request for request in data if request.status in (_UNAUTHORIZED, _FORBIDDEN)]
    if not refused:
        return ""
    old = visits.latest_good_visit(store, visit.url)
    before = _opened(renderings.requests_of(store, old.document_id)) if old and old.age.credentials else set()
    opened = _opened(data)  # a script may have renewed its token and asked again
    for request in refused:
        has_no_data = source.was_shell and not opened and request.status == _UNAUTHORIZED
        if (has_no_data and job.credentials.at(request.url).signs_in) or _endpoint(request) in before - opened:
            return f"HTTP {request.status} for its data at {_endpoint(request)}"
    return ""


def _opened(requests: Iterable[Loaded]) -> set[str]:
    return {_endpoint(request) for request in requests if request.status and not request.error}


def _endpoint(request: Loaded) -> str:
    return without_user(request.url).partition("?")[0]


def _is_hidden_now(job: Job, store: Store, visit: Visit) -> bool:
    """Tell whether a page that credentials once opened is forbidden, or said to be missing now that they expired."""
    if visit.status not in (_FORBIDDEN, _NOT_FOUND):
        return False
    if visit.status == _NOT_FOUND and not any(one.has_expired for one in _credentials_of(job, visit).sent):
        return False
    old = visits.latest_good_visit(store, visit.url)
    return bool(old and old.age.credentials)


def _is_signed_out(visit: Visit) -> bool:
    return (visit.error or "").endswith(NOT_SIGNED_IN)


def _credentials_of(job: Job, visit: Visit) -> Access:
    return job.credentials.of_page(visit.addresses, is_rendered=job.policy.render_mode(visit.final_url) != "never")


def _remedies(credentials: Sequence[Credential]) -> str:
    return ", or ".join(dict.fromkeys(credential.remedy for credential in credentials))


def _document(store: Store, url: str, content: Content | int | None) -> Document | None:
    if not isinstance(content, Content):
        return load_document(store, content) if content else None
    facts = content.facts
    return read_stored(url, decompress(content.body.compressed), content.content_type, facts.encoding, facts.is_html)
