"""Judge whether a response is a demand to sign in. docs/access.md#your-own-logins lists the signs."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from http import HTTPStatus
from typing import NamedTuple

from squeal import urls
from squeal.browser.interface import Loaded
from squeal.document import Document, sign_in
from squeal.mining.soft_404 import is_login_page
from squeal.pages.typed import without_user
from squeal.store.writer import Content, Visit

_REDIRECT = "a redirect to a sign-in page"


class Evidence(NamedTuple):
    """What is known besides the visit. The stored page's parts are functions, since they are seldom needed."""

    document: Document | None
    has_expired: bool  # whether the user's cookies have
    signs_in_at: Callable[[str], bool]
    was_private: bool  # whether credentials opened the stored page
    old_document: Callable[[], Document | None]
    old_requests: Callable[[], Iterable[Loaded]]


def sign_of_refusal(visit: Visit, evidence: Evidence) -> str:
    """Describe what shows that the user is not signed in, or return "" if nothing does."""
    is_hidden = visit.status == HTTPStatus.FORBIDDEN or (visit.status == HTTPStatus.NOT_FOUND and evidence.has_expired)
    if visit.status == HTTPStatus.UNAUTHORIZED or (is_hidden and evidence.was_private):
        return visit.error or ""
    if is_login_page(visit.url):  # which the user may well ask for
        return ""
    if refusal := _refusal_of_data(visit, evidence):
        return refusal
    document = evidence.document
    if visit.hops and is_login_page(visit.final_url) and (not document or sign_in.is_little_but_a_form(document)):
        return _REDIRECT
    return _sign_in_content(visit, document, evidence) if document else ""


def _sign_in_content(visit: Visit, document: Document, evidence: Evidence) -> str:
    if sign_in.has_sign_in_form(document):
        before = evidence.old_document()
        if sign_in.is_little_but_a_form(document) or (before and not sign_in.has_sign_in_form(before)):
            return _REDIRECT if visit.hops else "a sign-in form in place of the page"
    elif sign_in.has_sign_in_link(document) and sign_in.is_sign_in_notice(document, evidence.old_document()):
        return "a request to sign in, in place of the page"
    return ""


def _refusal_of_data(visit: Visit, evidence: Evidence) -> str:
    """Describe a refusal of the data that a rendered page needs from its site. Its shell is often open to anyone."""
    source = visit.content.rendered_from if isinstance(visit.content, Content) else None
    if source is None:
        return ""
    site = urls.site(visit.final_url)
    data = [request for request, body in source.requests if urls.site(request.url) == site and (body or request.error)]
    refused = [request for request in data if request.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)]
    if not refused:
        return ""
    opened = _opened(data)  # a script may have renewed its token and asked again
    closed = _opened(evidence.old_requests()) - opened
    for request in refused:
        has_no_data = source.was_shell and not opened and request.status == HTTPStatus.UNAUTHORIZED
        if (has_no_data and evidence.signs_in_at(request.url)) or _endpoint(request) in closed:
            return f"HTTP {request.status} for its data at {_endpoint(request)}"
    return ""


def _opened(requests: Iterable[Loaded]) -> set[str]:
    return {_endpoint(request) for request in requests if request.status and not request.error}


def _endpoint(request: Loaded) -> str:
    return without_user(request.url).partition("?")[0]
