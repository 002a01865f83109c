"""nginx and Apache, loaded with our maps, send each address where it should go and no other anywhere."""

import http.client
import subprocess
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import unquote, urljoin

import pytest

from squeal import urls
from squeal.formats.redirect_maps import Redirect, map_text
from tests import nginx

pytestmark = pytest.mark.system

SITE = "http://a.test"
MOVES = {
    "/old.html": "/new/",
    "/folder/": "/guide/#set-up",
    "/a b.html": "/a b/",
    "/café": "/thé#noël",
    "/c++ (1).html": "/cpp?version=1&print=yes",
    "/price$1;{x}": "/cost$2$uri${HOME}",
    "/say%22hi%22%5C": "/q%22uote'",
    "/100%25": "/%251",
    "/what%3F%23": "/that%3F",
    "/line%0Abreak": "/one",
    "/latin%E9": "/two",
    "/double//slash": "/three",
    "/view.php?id=1": "/first",
    "/view.php?id=1&name=a%20b$": "/second?x=1",
    "/docs/index.html": "/docs/",
    "/away": "https://b.test/there",
    "/list": "/all%20items",
    "/list?page=2": "/more",
    "/item": "/item?id=1",
    "/r&d": "/research&development",
}
OTHERS = [
    "/oldXhtml",
    "/old.html/more",
    "/x/old.html",
    "/folder/page",
    "/view.php",
    "/view.php?id=12",
    "/unsure",
    "/item?id=1",
]


def address(reference):
    url, fragment = urls.resolve(SITE, reference)
    return f"{url}#{fragment}" if fragment else url


def our_map(format):
    unsure = [
        Redirect(f"{SITE}/none", None, False, None, 'its title was "a\nb" \\'),
        Redirect(f"{SITE}/unsure?", f"{SITE}/maybe%20", False, 0.4, "} return 500;\n"),
        Redirect(f"{SITE}/{'long' * 2000}", f"{SITE}/new/", True, 1, ""),
    ]
    return map_text(
        [*unsure, *(Redirect(address(old), address(new), True, 1, "") for old, new in MOVES.items())], format
    )


@contextmanager
def with_nginx(folder):
    (folder / "map.conf").write_text(our_map("nginx"))
    with nginx.serving(folder, directives=f"include {folder}/map.conf;") as server:
        yield int(server.url.rpartition(":")[2])


@contextmanager
def with_apache(folder, place):
    port, modules = nginx.free_port(), ("mpm_prefork", "authz_core", "alias", "rewrite", "dir")
    (folder / place).write_text(our_map("apache"))
    (folder / "httpd.conf").write_text(
        "".join(f"LoadModule {name}_module /usr/lib/apache2/modules/mod_{name}.so\n" for name in modules)
        + f"""Listen 127.0.0.1:{port}
        ServerName localhost
        User nobody
        Group nogroup
        PidFile {folder}/pid
        ErrorLog {folder}/errors
        DocumentRoot {folder}
        IncludeOptional {folder}/map*.conf
        <Directory {folder}>
            AllowOverride FileInfo
        </Directory>
        """
    )
    # Apache ends its whole process group when it stops.
    with subprocess.Popen(["/usr/sbin/apache2", "-X", "-f", folder / "httpd.conf"], start_new_session=True) as process:
        try:
            nginx.wait_until_listening(process, port)
            yield port
        finally:
            process.kill()


def location(port, path):
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("GET", path)
        response = connection.getresponse()
    assert response.status in (200, 301, 404), path
    target = response.getheader("Location")
    return target and urljoin(f"http://127.0.0.1:{port}", target).replace(f"http://127.0.0.1:{port}", SITE)


@pytest.mark.parametrize(
    "serve",
    [with_nginx, lambda folder: with_apache(folder, "map.conf"), lambda folder: with_apache(folder, ".htaccess")],
    ids=["nginx", "apache", "htaccess"],
)
def test_each_address_is_redirected(serve):
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)  # Apache reads it as nobody
        (Path(name) / "docs").mkdir()
        (Path(name) / "docs/index.html").write_text("Docs")
        with serve(Path(name)) as port:
            landed = {old: unquote(location(port, urls.path(address(old))) or "") for old in MOVES}
            assert landed == {old: unquote(address(new)) for old, new in MOVES.items()}
            assert location(port, "/what%3F%23") == f"{SITE}/that%3F"
            assert location(port, "/old.html?from=mail") == f"{SITE}/new/?from=mail"
            assert location(port, "/docs/") is None
            assert [location(port, path) for path in OTHERS] == [None] * len(OTHERS)
