"""Decide whether a fetched page is rendered, and turn the browser's outcome into that of the visit."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from squeal import urls
from squeal.document import read_response
from squeal.mining.soft_404 import is_probe
from squeal.net.replies import Reply
from squeal.pages.job import Job
from squeal.pages.masking import mask_for
from squeal.pages.parsers import Parsers
from squeal.pages.reading import with_rendering
from squeal.pages.script_access import ScriptAccess
from squeal.pages.typed import with_user_of, without_user
from squeal.settings import Settings
from squeal.store import renderings
from squeal.store.database import Store
from squeal.store.writer import Content, Visit

if TYPE_CHECKING:
    from squeal.browser.browser import Browser


class Renderer:
    """A connection has one. Its browser starts when a page first needs it."""

    def __init__(self, store: Store, settings: Settings, parsers: Parsers) -> None:
        self._store = store
        self._settings = settings
        self._parsers = parsers
        self._browser: Browser | None = None
        self._has_shells: dict[str, bool] = {}  # by origin

    def is_needed(self, job: Job, visit: Visit, reply: Reply) -> bool:
        mode = job.policy.render_mode(visit.url)
        if mode == "never" or not isinstance(visit.content, Content) or not visit.content.facts.may_run_scripts:
            return False
        origin = urls.origin(visit.url)
        if visit.content.facts.needs_javascript:
            self._has_shells[origin] = True
            return True
        return mode == "always" or self._is_framed_shell(origin, reply)

    async def render(self, job: Job, plain: Visit, reply: Reply, scripts: ScriptAccess) -> tuple[Visit, str | None]:
        """Return the visit with the rendered page as its content, and the URL that a script went on to, if any."""
        steps = job.policy.steps
        if steps.more_button and not steps.load_more:
            job.notice("more-button was not pressed: load-more says how many times to press it")
        # A browser lets no script fetch a URL with a user name, which every relative one would inherit.
        url, reply = without_user(plain.url), replace(reply, url=without_user(reply.url))
        rendering = await self._open_browser().render(
            url, reply, scripts, steps, scripts.send, scripts.local_storage, scripts.on_site.digest
        )
        rendering = mask_for(job, url, scripts.on_site).rendering(rendering)
        if not is_probe(plain.url):  # a made-up URL is expected to fail
            for cause, kind in rendering.warnings:
                job.report_page(plain.url, cause, kind)
        if rendering.location:
            return replace(plain, content=None), with_user_of(plain.url, rendering.location)
        if rendering.html is None:
            return replace(plain, content=None, verdict="error", error=f"rendering: {rendering.error}"), None
        html = rendering.html.encode(errors="replace")
        return await with_rendering(
            plain, html, steps, rendering.loaded, self._parsers, job.settings.maxpage, rendering.warnings
        )

    def begin(self) -> None:
        if self._browser:
            self._browser.begin()

    async def close(self) -> None:
        if self._browser:
            await self._browser.close()

    def _is_framed_shell(self, origin: str, reply: Reply) -> bool:
        """Tell whether a page is menus around an empty place. That is a shell only on a site that has plain ones."""
        if origin not in self._has_shells:
            self._has_shells[origin] = renderings.has_rendered_shell(self._store, origin)
        if not self._has_shells[origin]:
            return False
        return read_response(reply.url, reply.body, reply.headers.get("content-type")).has_empty_mount_point()

    def _open_browser(self) -> Browser:
        if self._browser is None:
            from squeal.browser.browser import Browser

            self._browser = Browser(self._settings)
        return self._browser
