"""Let the user sign in to a site in a browser, and keep or forget that session."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from squeal import urls
from squeal.browser.login import sign_in
from squeal.errors import DataError, ProgrammingError
from squeal.net import logins
from squeal.net.addresses import is_loopback
from squeal.net.logins import Login
from squeal.pages.job import Job
from squeal.wording import some_of


def log_in(job: Job, typed: str, until: Callable[[], bool] | None) -> Path:
    """Open the browser, wait for the user, and return the file in which the session is kept."""
    if not job.settings.uses_network:
        raise ProgrammingError("signing in needs the network, but offline or as-of is set")

    def is_finished() -> bool:
        return job.cancellation.is_set() or bool(until and until())

    url = _start_url(typed)
    # The caller may be inside another event loop, as in Jupyter.
    with ThreadPoolExecutor(1) as thread:
        try:
            everything = thread.submit(asyncio.run, sign_in(url, job.settings, is_finished)).result()
        except KeyboardInterrupt:
            job.cancellation.set()
            raise
    job.check_cancelled()
    login = _own_part(everything)
    if not login.cookies and not login.local_storage:
        others = sorted({cookie.site or "" for cookie in everything.cookies})
        hint = f"; if the account is at {some_of(others, 3)}, give that site" if others else ""
        raise DataError(f"{logins.site_of(url)} left no cookie and nothing in localStorage, so nothing was kept{hint}")
    return logins.save(login)


def forget_login(typed: str) -> Path:
    """Delete a site's session, and return the file that held it."""
    saved, site = logins.saved_files(), logins.site_of(_start_url(typed))
    if site not in saved:
        raise DataError(f"no login is kept for {site}" + f"; there are logins for {', '.join(saved)}" * bool(saved))
    saved[site].unlink()
    return saved[site]


def _start_url(typed: str) -> str:
    """Normalise the address. One without a scheme is HTTPS, unless it has a port or is on this machine."""
    if not (url := urls.normalize_http(typed)):
        raise DataError("expected the HTTP or HTTPS URL of a page at which to sign in")
    host = urls.host(url) or ""
    is_https = urls.lacks_scheme(typed) and urls.authority(url) == host and not is_loopback(host)
    return f"https{url.removeprefix('http')}" if is_https else url


def _own_part(login: Login) -> Login:
    """Drop what other sites left. What was given over HTTPS will be sent only over HTTPS."""
    site, is_secure = urls.site(login.url), login.url.startswith("https:")
    is_local = is_loopback(urls.host(login.url) or "")  # where browsers send secure cookies over HTTP too
    cookies = [
        replace(cookie, secure=is_secure or (cookie.secure and not is_local))
        for cookie in login.cookies
        if cookie.site == site
    ]
    storage = {origin: items for origin, items in login.local_storage.items() if items and urls.site(origin) == site}
    return Login(login.url, cookies, storage)
