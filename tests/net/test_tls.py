"""Private authorities as companies really have them, which Python's default context may reject."""

import asyncio
import socket
import ssl
from datetime import datetime
from ipaddress import ip_address

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from squeal.helpers.peering.client import tls_context
from tests.server import Server

PEM = serialization.Encoding.PEM


def bare_certificate(subject, key, issuer_key, extension):
    """Return one without key identifiers or a key usage, as proxies that inspect TLS issue them."""
    issuer, subject = (x509.Name.from_rfc4514_string(f"CN={name}") for name in ("Company", subject))
    builder = x509.CertificateBuilder(issuer, subject, key.public_key(), 1, datetime(2020, 1, 1), datetime(2099, 1, 1))
    return builder.add_extension(extension, critical=False).sign(issuer_key, hashes.SHA256()).public_bytes(PEM)


def bare_authority():
    root_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    root = bare_certificate("Company", root_key, root_key, x509.BasicConstraints(ca=True, path_length=None))
    names = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    secret = key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return root, secret + bare_certificate("site", key, root_key, names)


def intermediate_authority():
    authority = trustme.CA().create_child_ca()
    return authority.cert_pem.bytes(), authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.bytes()


@pytest.fixture(params=[bare_authority, intermediate_authority])
def site(request, tmp_path):
    """A site whose authority is in ca.pem."""
    for name, contents in zip(("ca.pem", "site.pem"), request.param(), strict=True):
        (tmp_path / name).write_bytes(contents)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "site.pem")
    with Server({"/": "secret"}, tls=context) as running:
        yield running


def shake_hands(context, site):
    with (
        socket.create_connection(("127.0.0.1", site.port)) as plain,
        context.wrap_socket(plain, server_hostname="127.0.0.1") as secure,
    ):
        return secure.getpeercert()


def test_a_strict_context_rejects_it(site, tmp_path):
    strict = ssl.create_default_context(cafile=tmp_path / "ca.pem")
    strict.verify_flags = ssl.VERIFY_X509_STRICT
    with pytest.raises(ssl.SSLCertVerificationError):
        shake_hands(strict, site)


def test_it_is_trusted_only_once_it_is_named(site, fetcher, tmp_path, monkeypatch):
    assert "certificate" in fetcher().get(site.url).error
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    assert fetcher().get(site.url).body == b"secret"


def test_it_is_trusted_from_the_systems_list_and_through_a_tunnel(site, fetcher, tmp_path, monkeypatch):
    async def copy(reader, writer):
        while data := await reader.read(65536):
            writer.write(data)
        writer.close()

    async def tunnel(reader, writer):
        asked.append(await reader.readuntil(b"\r\n\r\n"))
        from_site, to_site = await asyncio.open_connection("127.0.0.1", site.port)
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(copy(reader, to_site), copy(from_site, writer), return_exceptions=True)
        ended.set()

    monkeypatch.setattr("squeal.net.tls._BUNDLES", [tmp_path / "ca.pem"])
    asked, ended, run = [], asyncio.Event(), fetcher().run
    proxy = run(asyncio.start_server(tunnel, "127.0.0.1", 0))
    client = fetcher(proxy=f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}")
    reply = client.get(site.url, obey_robots=False, headers={"Connection": "close"})
    run(asyncio.wait_for(ended.wait(), 30))  # a tunnel that is cancelled with the loop is logged as an error
    proxy.close()
    assert (reply.body, asked[0].split()[0]) == (b"secret", b"CONNECT")


def test_it_can_vouch_for_peers(site, tmp_path):
    assert shake_hands(tls_context(tmp_path / "ca.pem"), site)
