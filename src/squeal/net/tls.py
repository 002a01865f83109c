"""Which certificates to trust: those that the system does, as a browser would, and those in a file of the user's."""

from __future__ import annotations

import os
import ssl
import sys
from pathlib import Path

# Where Debian, Fedora, SUSE and Alpine keep the system's list. A Python from conda or uv looks only at its own.
_BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)


class BadCertificateFile(Exception):
    """A file of certificates cannot be used. The message names it."""


def client_context() -> ssl.SSLContext:
    """Return a context that verifies servers by the system's authorities and by any in `SSL_CERT_FILE`."""
    context = _system_context()
    context.set_alpn_protocols(["http/1.1"])
    if file := os.environ.get("SSL_CERT_FILE"):
        try:
            context.load_verify_locations(file)
        except OSError as error:
            why = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
            raise BadCertificateFile(f"SSL_CERT_FILE names {file}, which cannot be used: {why}") from None
    return context


def empty_context() -> ssl.SSLContext:
    """Return a context that verifies servers as browsers do, and trusts nobody yet.

    It is not `create_default_context`, which from Python 3.13 rejects company authorities that lack some extensions,
    and before that rejects a trusted authority that is not a root.
    """
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    return context


def _system_context() -> ssl.SSLContext:
    if sys.platform in ("darwin", "win32"):
        import truststore

        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # Here truststore only loads the same file, but again for every connection, which takes 30 ms.
    context = empty_context()
    context.load_default_certs()
    bundle = next(filter(Path.is_file, map(Path, _BUNDLES)), None)
    if bundle and str(bundle.resolve()) != os.path.realpath(ssl.get_default_verify_paths().cafile or ""):
        context.load_verify_locations(bundle)
    return context
