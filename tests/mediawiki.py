"""Debian's MediaWiki, confined to loopback."""

import os
import subprocess
from contextlib import contextmanager
from xml.sax.saxutils import escape

from tests.programs import free_port, serving

USER, PASSWORD = "Admin", "only-for-this-test"

MEDIAWIKI = "/usr/share/mediawiki"
# The tests' guard reaches only Python, so PHP runs with no way to open a connection or start a program.
SEALED = (
    "curl_exec,curl_multi_exec,fsockopen,pfsockopen,stream_socket_client,socket_connect,socket_sendto,"
    "gethostbyname,gethostbynamel,gethostbyaddr,dns_get_record,checkdnsrr,getmxrr,mail,"
    "exec,passthru,popen,proc_open,shell_exec,system"
)
PHP = ["php", "-d", "allow_url_fopen=0", "-d", f"disable_functions={SEALED}"]


@contextmanager
def running(folder, articles, settings="", skins=""):
    """Install a wiki in `folder` with these titles and texts, and give its URL. `settings` is PHP."""
    port = free_port()
    variables = {"MW_CONFIG_FILE": str(folder / "LocalSettings.php")}

    def maintain(script, *arguments):
        command = [*PHP, f"{MEDIAWIKI}/maintenance/{script}.php", *arguments]
        subprocess.run(command, env=os.environ | variables, check=True)

    maintain(
        "install",
        *("--dbtype=sqlite", f"--dbpath={folder}", f"--confpath={folder}", f"--server=http://127.0.0.1:{port}"),
        *("--scriptpath=", f"--skins={skins}", f"--pass={PASSWORD}", "Otters", USER),
    )
    with (folder / "LocalSettings.php").open("a") as file:
        file.write(
            "$wgPingback = $wgUseInstantCommons = $wgEnableEmail = false; $wgJobRunRate = 0;"
            f"$wgCacheDirectory = '{folder}'; {settings}"
        )
    pages = "".join(
        f"<page><title>{escape(title)}</title><revision><timestamp>2020-01-01T00:00:00Z</timestamp>"
        f"<contributor><username>{USER}</username></contributor><text>{escape(text)}</text></revision></page>"
        for title, text in articles.items()
    )
    (folder / "dump.xml").write_text(f"<mediawiki>{pages}</mediawiki>", encoding="utf-8")
    maintain("importDump", str(folder / "dump.xml"))
    maintain("runJobs", "--quiet")
    with serving([*PHP, "-S", f"127.0.0.1:{port}", "-t", MEDIAWIKI], port, **variables) as url:
        yield url
