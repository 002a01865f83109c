"""aiohttp's exceptions in plain words."""

from __future__ import annotations

import errno
import os
import re
import ssl

import aiohttp
from aiohttp.http_exceptions import ContentLengthError, HttpProcessingError, TransferEncodingError

from squeal.net.proxies import Proxy
from squeal.net.replies import BAD_GATEWAY, Fault

# ValueError is how aiohttp and ssl reject a URL, host name or header that they cannot send.
FAILURES = (aiohttp.ClientError, HttpProcessingError, OSError, ValueError)


class CutShort(aiohttp.ClientPayloadError):
    """The connection was reset in the middle of a body."""


def explain(error: Exception, timeout: float, proxy: Proxy | None, is_connected: bool = True) -> tuple[Fault, str]:
    fault, reason = _classify(error, timeout)
    if proxy is None:
        if fault is Fault.TIMED_OUT and not is_connected:  # a host that takes the call and stalls is still there
            return fault, f"cannot connect: {reason}"
        return fault, reason
    if isinstance(error, aiohttp.ClientProxyConnectionError):  # which says nothing of the host's port
        return Fault.OTHER, f"cannot use proxy {proxy.name}: {reason}"
    return fault, via(proxy, reason)


def via(proxy: Proxy, reason: str | None) -> str:
    return f"{reason} (through proxy {proxy.name})"


def _classify(error: Exception, timeout: float) -> tuple[Fault, str]:
    """Name the failure in our own words. An exception's own text can hold a password or a server's bytes."""
    match error:
        case TimeoutError():
            return Fault.TIMED_OUT, f"no response within {timeout:g} s"
        case aiohttp.ClientConnectorCertificateError():
            return Fault.OTHER, _tls_reason(error.certificate_error)
        case aiohttp.ClientConnectorError(os_error=ssl.SSLError() as cause):
            return Fault.OTHER, _tls_reason(cause)
        case aiohttp.ClientConnectorError():
            return _classify_connect(error.os_error)
        case aiohttp.ClientHttpProxyError():
            fault = Fault.PORT_CLOSED if error.status == BAD_GATEWAY else Fault.OTHER
            return fault, f"the tunnel was refused with HTTP {error.status}"
        case aiohttp.ClientResponseError() if re.search("Got more than|Too many headers", error.message):
            return Fault.OTHER, "the response's headers are too large"
        case CutShort() | aiohttp.ClientPayloadError(__cause__=ContentLengthError() | TransferEncodingError()):
            return Fault.DROPPED, "the body was cut short"
        case aiohttp.ClientResponseError() | aiohttp.ClientPayloadError() | HttpProcessingError():
            return Fault.OTHER, "the response is not valid HTTP"
        case ValueError():
            return Fault.OTHER, "the URL or a header cannot be sent over HTTP"
        case _:
            return Fault.DROPPED, "the connection was dropped"


def _tls_reason(error: Exception) -> str:
    if problem := getattr(error, "verify_message", None):
        return str(problem).rstrip(".") if "certificate" in problem else f"bad certificate: {problem}"
    problem = getattr(error, "reason", None) or "no reason given"
    return f"TLS handshake failed: {problem.replace('_', ' ').lower()}"


def _classify_connect(error: OSError) -> tuple[Fault, str]:
    if isinstance(error, ConnectionResetError):
        return Fault.OTHER, "the connection was dropped before it was set up"
    # When a host's addresses fail in different ways, their numbers survive only in the text.
    numbers = [error.errno] if error.errno else [int(n) for n in re.findall(r"Errno (\d+)", str(error))]
    if isinstance(error, ConnectionRefusedError) or errno.ECONNREFUSED in numbers:
        return Fault.PORT_CLOSED, "connection refused"
    return Fault.OTHER, f"cannot connect: {os.strerror(numbers[0]).lower()}" if numbers else "cannot connect"
