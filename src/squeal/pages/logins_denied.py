"""Which pages a job may not ask for, when it is denied the user's logins."""

from __future__ import annotations

from squeal import urls
from squeal.pages.job import Job
from squeal.permissions import Permission
from squeal.store import sitemaps, visits
from squeal.store.database import Store


def why_denied(job: Job, store: Store, url: str, is_sitemap: bool = False) -> str | None:
    """Return the reason to refuse a URL, if any.

    A page that the user has signed in to is not fetched without the login, since the result would replace their copy.
    """
    if Permission.LOGINS not in job.settings.denied or not urls.is_http(url):
        return None
    if "@" in url.split("/")[2]:
        return f"the URL has a user name; {Permission.LOGINS.remedy}"
    if sitemaps.fetched_with_credentials(store, url) if is_sitemap else visits.fetched_with_credentials(store, [url]):
        return f"it was fetched with the user's login, cookies or headers; {Permission.LOGINS.remedy}"
    return None
