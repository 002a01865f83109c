"""Serve a folder with nginx on loopback."""

import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Nginx:
    url: str
    log: Path

    def requests(self):
        return self.log.read_text().splitlines()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until_listening(process, port):
    while process.poll() is None:
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.02)


@contextmanager
def serving(root, log=True, directives=""):
    port = free_port()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        buffers = "".join(
            f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (folder / "nginx.conf").write_text(
            f"""daemon off; master_process off; pid {folder}/pid; events {{}}
            http {{
                types {{ text/html html; text/css css; image/svg+xml svg; }} default_type application/octet-stream;
                log_format paths $request_uri; access_log {f"{folder}/access.log paths" if log else "off"};
                sendfile on; tcp_nopush on; keepalive_requests 100000; {buffers}
                server {{ listen 127.0.0.1:{port}; root {root}; {directives} }}
            }}"""
        )
        command = [shutil.which("nginx") or "/usr/sbin/nginx", "-e", "/dev/null", "-c", folder / "nginx.conf"]
        with subprocess.Popen(command) as process:
            try:
                wait_until_listening(process, port)
                yield Nginx(f"http://127.0.0.1:{port}", folder / "access.log")
            finally:
                process.terminate()
