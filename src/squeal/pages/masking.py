"""Replace the secrets that a site repeats with asterisks, before anything reads or stores them."""

from __future__ import annotations

import html
import json
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from urllib.parse import quote, quote_plus

from squeal import urls
from squeal.browser.interface import Rendering
from squeal.net.replies import Reply
from squeal.pages.credentials import Access
from squeal.pages.job import Job

SECRET_IN_REDIRECT = "its redirect is not followed, since the address holds a secret of yours and cannot be stored"

_KEPT_IN_URLS = "!$&()*+,/:;=?@[]^|"  # what a browser does not percent-encode in a query


class Mask:
    """A mask puts one asterisk for each byte of a secret, which leaves a file's offsets true."""

    def __init__(self, secrets: Iterable[str], on_found: Callable[[], None] = lambda: None) -> None:
        self._spellings = sorted({each for secret in secrets for each in _spellings(secret)}, key=len, reverse=True)
        self._on_found = on_found

    def text(self, text: str) -> str:
        if not self._spellings:
            return text
        return self.data(text.encode(errors="surrogatepass")).decode(errors="replace")

    def data(self, data: bytes) -> bytes:
        for spelling in self._spellings:
            if spelling in data:
                data = data.replace(spelling, b"*" * len(spelling))
                self._on_found()
        return data

    def reply(self, reply: Reply) -> Reply:
        if not self._spellings:
            return reply
        headers = {name: self.text(value) for name, value in reply.headers.items()}
        location = reply.location and self.text(reply.location)
        return replace(reply, headers=headers, body=self.data(reply.body), location=location)

    def rendering(self, rendering: Rendering) -> Rendering:
        """Return the rendering without the secrets that scripts put into the page, its requests or their replies."""
        loaded = [
            one._replace(url=self.text(one.url), body=one.body and self.data(one.body)) for one in rendering.loaded
        ]
        page, location, error = (
            text and self.text(text) for text in (rendering.html, rendering.location, rendering.error)
        )
        warnings = [warning._replace(cause=self.text(warning.cause)) for warning in rendering.warnings]
        return rendering._replace(html=page, location=location, error=error, loaded=loaded, warnings=warnings)

    def has_marked(self, text: str) -> bool:
        """Tell whether a text has as many asterisks in a row as a secret leaves."""
        return bool(self._spellings) and "*" * len(self._spellings[-1]) in text


def mask_for(job: Job, url: str, access: Access) -> Mask:
    """Return the mask for a page, plain or rendered. It tells the user when it changes something."""
    notice = f"pages at {urls.authority(url)} repeat a secret of yours, which is kept as asterisks"
    return Mask(access.secrets(), partial(job.notice, notice))


def _spellings(secret: str) -> set[bytes]:
    """Return a secret as it is, and as URLs, HTML and JSON write it."""
    data = secret.encode(errors="replace")
    in_urls = [quote(data), quote(data, safe=""), quote(data, safe=_KEPT_IN_URLS), quote_plus(data)]
    escaped = html.escape(secret)
    in_html = [
        escaped,
        html.escape(secret, quote=False),
        *(escaped.replace("&#x27;", to) for to in ("&#39;", "&#039;")),
    ]
    in_json = [json.dumps(secret, ensure_ascii=is_ascii)[1:-1] for is_ascii in (True, False)]
    texts = {secret, *in_urls, *in_html, *in_json, *(text.replace("/", "\\/") for text in in_json)}
    # A page in another encoding has references for the characters that this lacks.
    encodings = ("utf-8", "latin-1", "ascii")
    return {text.encode(encoding, "xmlcharrefreplace") for text in texts for encoding in encodings}
