"""Serve the bundled web through a proxy on loopback that never forwards."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer

_ROOT = Path(__file__).with_name("web")


@contextmanager
def serving() -> Iterator[str]:
    """Run the proxy, and yield its URL."""
    files = {f"http://{path.relative_to(_ROOT).as_posix()}": path for path in _ROOT.rglob("*") if path.is_file()}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            file = files.get(self.path) or files.get(f"{self.path}index.html")
            is_folder = f"{self.path}/index.html" in files
            body = file.read_bytes() if file else b""
            self.send_response(200 if file else 301 if is_folder else 404)
            if is_folder:
                self.send_header("Location", f"{self.path}/")
            self.send_header("Content-Type", "text/plain" if self.path.endswith(".txt") else "text/html")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    class Server(ThreadingTCPServer):
        daemon_threads = True
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
