"""Small sites that have no fault until a test gives them one."""

from tests.server import Reply

SITE = "http://a.test/"
PNG = Reply(b"\x89PNG\r\n\x1a\n", headers={"Content-Type": "image/png"})
NOINDEX = '<meta name="robots" content="noindex">'


def page(name, *links, head="", body=""):
    anchors = "".join(f'<a href="{link}">link</a> ' for link in links)
    return (
        f'<title>{name}</title><meta name="description" content="About {name}">{head}'
        f"<main><h1>{name}</h1><p>All that there is to know about {name}, told at some length and with care.{body}"
        f"</main><nav>{anchors}</nav>"
    )


def sitemap(*paths, site=SITE):
    entries = "".join(f"<url><loc>{site}{path}</loc></url>" for path in paths)
    return Reply(f"<urlset>{entries}</urlset>", headers={"Content-Type": "application/xml"})


def canonical(url):
    return f'<link rel="canonical" href="{url}">'


def translations(**versions):
    return "".join(
        f'<link rel="alternate" hreflang="{lang.replace("_", "-")}" href="{url}">' for lang, url in versions.items()
    )


def serve(server, pages):
    server.pages.update({path if "://" in path else SITE + path: reply for path, reply in pages.items()})


def found(audit):
    return sorted((finding.rule, finding.url.removeprefix(SITE)) for finding in audit.findings)
