"""The browser has no network of its own. The user writes `localhost` here, and so not the private 127.0.0.1."""

import select
import socket
from contextlib import ExitStack

import pytest

import squeal
from squeal.browser import browser
from tests.browser.scripted import javascript, shell, show
from tests.server import redirect

pytestmark = pytest.mark.system

# Each is a statement in a page. $TCP and $UDP are the addresses of two sockets that listen.
WEBRTC = """const peer = new RTCPeerConnection({iceServers: [
        {urls: 'stun:$UDP'}, {urls: 'turn:$TCP?transport=tcp', username: 'a', credential: 'b'}]});
    peer.createDataChannel('a');
    await peer.setLocalDescription()"""
CHANNELS = [
    "fetch('http://$TCP/', {mode: 'no-cors'})",
    "fetch('http://$TCP/', {method: 'POST', body: 'a', keepalive: true})",
    "fetch('/away')",
    "import('http://$TCP/a.js')",
    "const request = new XMLHttpRequest(); request.open('GET', 'http://$TCP/'); request.send()",
    "new EventSource('http://$TCP/')",
    "navigator.sendBeacon('http://$TCP/')",
    "new Image().src = new Audio().src = 'http://$TCP/'",
    "new FontFace('f', 'url(http://$TCP/)').load()",
    "new WebSocket('ws://$TCP/')",
    "new WebTransport('https://$UDP/')",
    WEBRTC,
    "new Worker('/worker.js')",
    "new SharedWorker('/worker.js')",
    "navigator.serviceWorker.register('/worker.js')",
    "ServiceWorkerContainer.prototype.register.call(navigator.serviceWorker, '/worker.js')",
    "open('http://$TCP/')",
    "add('<iframe src=http://$TCP/></iframe><object data=http://$TCP/></object>')",
    "add(`<iframe sandbox=allow-scripts srcdoc='<script>fetch(\"http://$TCP/\")<\\/script>'></iframe>`)",
    "for (const rel of ['preconnect', 'dns-prefetch', 'prefetch', 'stylesheet']) add(`<link rel=${rel} href=//$TCP/>`)",
    "add('<a href=http://$TCP/ target=_blank ping=http://$TCP/ download>a</a>').click()",
    "add('<form method=post action=http://$TCP/ target=_blank></form>').submit()",
    "const rules = document.createElement('script'); rules.type = 'speculationrules'; "
    "rules.text = JSON.stringify({prefetch: [{urls: ['http://$TCP/']}], prerender: [{urls: ['http://$TCP/']}]}); "
    "document.head.append(rules)",
]
ADD = "const add = html => (document.body.insertAdjacentHTML('beforeend', html), document.body.lastElementChild);"


@pytest.fixture
def others():
    with ExitStack() as stack:
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        yield {"TCP": tcp, "UDP": udp}


@pytest.fixture
def direct(tmp_path):
    with squeal.connect(db=tmp_path / "web.db", render="always", delay=0) as web:
        yield web


def serve_page(server, others, channels):
    def with_addresses(text):
        for name, other in others.items():
            text = text.replace(f"${name}", f"127.0.0.1:{other.getsockname()[1]}")
        return text

    attempts = "".join(f"(async () => {{ {channel} }})().catch(() => {{}});" for channel in channels)
    finish = f"setTimeout(() => root.textContent = 'tried {len(channels)}', 3000)"
    server.pages["/"] = with_addresses(shell(ADD + attempts + finish, "Loading"))
    server.pages["/away"] = redirect(with_addresses("http://$TCP/"))
    server.pages["/worker.js"] = javascript(with_addresses("fetch('http://$TCP/'); new WebSocket('ws://$TCP/')"))


def written(server):
    return f"http://localhost:{server.port}"


def reached(others):
    return [name for name, other in others.items() if select.select([other], [], [], 0)[0]]


def test_a_script_reaches_no_address_that_the_user_did_not_write(server, others, direct):
    serve_page(server, others, CHANNELS)
    shown = show(direct, written(server))
    assert f"tried {len(CHANNELS)}" in shown.text
    assert "/worker.js" in server.requested
    assert reached(others) == []


def test_a_frame_has_no_webrtc_to_lend(server, direct):
    script = """const blank = typeof add('<iframe></iframe>').contentWindow.RTCPeerConnection;
        const patience = setInterval(() => {}, 1000);
        const seen = [];
        onmessage = event => {
            if (seen.push(event.data) < 12) return;
            root.append(`blank ${blank}, sandboxed ${[...new Set(seen)]}`); clearInterval(patience) };
        for (let frame = 0; frame < 12; frame++) add(`<iframe sandbox=allow-scripts
            srcdoc="<script>parent.postMessage(typeof RTCPeerConnection, '*')<\\/script>"></iframe>`)"""
    server.pages["/"] = shell(ADD + script)
    assert show(direct, written(server)).text == "blank undefined, sandboxed undefined"


def test_it_is_the_closed_network_that_stops_a_websocket(server, others, direct, monkeypatch):
    """This shows that the tests above can fail. Names stay closed, so the browser cannot leave this machine."""
    monkeypatch.setattr(browser, "SWITCHES", ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"])
    serve_page(server, others, ["new WebSocket('ws://$TCP/')"])
    show(direct, written(server))
    assert reached(others) == ["TCP"]


def test_a_script_cannot_go_to_such_an_address_or_read_a_file(server, others, direct, tmp_path):
    secret = tmp_path / "secret.js"
    secret.write_text("root.textContent = 'otters'")
    server.pages["/go"] = shell(f"location = 'http://127.0.0.1:{others['TCP'].getsockname()[1]}/'")
    server.pages["/file"] = shell(
        f"root.textContent = await fetch('{secret.as_uri()}').then(r => r.text(), () => 'refused');"
        f"location = '{secret.as_uri()}'",
        f"<script defer src={secret.as_uri()}></script>",
    )
    assert "private" in show(direct, f"{written(server)}/go").error
    assert show(direct, f"{written(server)}/file").text == "refused"
    assert reached(others) == []
