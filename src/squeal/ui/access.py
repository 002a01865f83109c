"""Who may use the workbench. Any site that the user visits can send requests to 127.0.0.1, so each is checked."""

from __future__ import annotations

import os
import re
import secrets
from collections.abc import Mapping

from squeal.settings import config_path

# Another name for this address means DNS rebinding. The port is free, so that a tunnel may change it.
_OWN_HOST = re.compile(r"(?:127\.0\.0\.1|localhost)(?::\d+)?")
_EXTENSIONS = ("chrome-extension://", "moz-extension://")

HEADERS = {
    # The editor and the preview of a stored page need inline styles, and the preview's pictures are data: URLs.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-DNS-Prefetch-Control": "off",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def why_foreign(headers: Mapping[str, str]) -> str | None:
    host, origin = headers.get("Host", ""), headers.get("Origin")
    if not _OWN_HOST.fullmatch(host):
        return "the workbench answers only as 127.0.0.1 or localhost"
    if origin is not None and origin != f"http://{host}" and not origin.startswith(_EXTENSIONS):
        return "the workbench does not answer other sites"
    return None


def has_token(headers: Mapping[str, str], token: str) -> bool:
    """Look for the token in a header. A cookie would be sent to every other server on this machine as well."""
    given = headers.get("Authorization", "").encode(errors="replace")
    return secrets.compare_digest(given, f"Bearer {token}".encode())


def load_token(renew: bool = False) -> str:
    """Return the token, which lasts from run to run so that the extension and open tabs keep working."""
    path = config_path().with_name("workbench-token")
    if not renew and path.is_file() and re.fullmatch(r"[\w-]{20,}", token := path.read_text("latin-1").strip()):
        return token
    token = secrets.token_urlsafe(24)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        file.write(token + "\n")
    return token
