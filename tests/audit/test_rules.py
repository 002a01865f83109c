"""Each rule finds its fault, and nothing that merely looks like one."""

import pytest

from tests.audit.sites import NOINDEX, PNG, SITE, canonical, found, page, serve, sitemap, translations
from tests.server import Answering, Reply, redirect

HOME = {"": page("home", "a", "b"), "a": page("a"), "b": page("b")}
ARTICLE = "<title>{0}</title><meta name=description content=x>At {0}<div role=main><h1>{0}</h1>" + "Words. " * 99
TEXT_NOINDEX = Reply("text", headers={"Content-Type": "text/plain", "X-Robots-Tag": "noindex"})

# Pages that replace those of HOME -> all the findings.
FAULTS = {
    "dead link, twice": ({"a": page("a", "gone", "gone#top")}, [("broken_link", "a")]),
    "dead link elsewhere": ({"a": page("a", "http://b.test/gone")}, [("broken_link", "a")]),
    "redirect to nothing": ({"a": page("a", "1"), "1": redirect("2"), "2": redirect("3")}, [("broken_link", "a")]),
    "soft 404": ({"a": "<title>Page not found</title>Sorry"}, [("broken_link", "")]),
    "behind nofollow": (
        {"a": page("a", body="<a rel=nofollow href=c>c</a>"), "c": page("c", "gone")},
        [("broken_link", "c")],
    ),
    "on a noindex page": ({"a": page("a", "gone", head=NOINDEX)}, [("broken_link", "a")]),
    "on one spelling": (
        {"b": page("b", "d", "d/"), "d": page("d", "e"), "d/": page("d", "e"), "d/e": page("e")},
        [("broken_link", "d")],
    ),
    "image": ({"a": page("a", body="<img alt=x src=gone.png>")}, [("broken_image", "a")]),
    "style": ({"a": page("a", head="<link rel=stylesheet href=gone.css>")}, [("broken_resource", "a")]),
    "chain": ({"a": redirect("1"), "1": redirect("b", 301)}, [("redirect_chain", "a")]),
    "loop": ({"a": redirect("1"), "1": redirect("a")}, [("redirect_loop", "a")]),
    "500": ({"a": Reply("Oh", 500)}, [("server_error", "a")]),
    "same title": ({"a": page("b", body="More")}, [("duplicate_title", "a"), ("duplicate_title", "b")]),
    "same content": (
        {"a": page("b", "/").replace("<title>b", "<title>a").replace("<p>", "\n<p>")},
        [("duplicate_content", "a"), ("duplicate_content", "b")],
    ),
    "same article under another heading": (
        {name: ARTICLE.format(name) for name in "ab"},
        [("duplicate_content", "a"), ("duplicate_content", "b")],
    ),
    "bare": (
        {"a": "<title> </title><meta name=description content=''><h1> </h1>Text<svg><title>Icon</title></svg>"},
        [("missing_description", "a"), ("missing_h1", "a"), ("missing_title", "a")],
    ),
    "canonical": ({"a": page("a", head=canonical("gone"))}, [("broken_canonical", "a")]),
    "canonical that is noindex": (
        {"a": page("a", head=canonical("c")), "c": page("c", head=NOINDEX)},
        [("broken_canonical", "a")],
    ),
    "canonicals that name each other": (
        {"a": page("a", head=canonical("b")), "b": page("b", head=canonical("a"))},
        [("broken_canonical", "a"), ("broken_canonical", "b")],
    ),
    "one-way hreflang": ({"a": page("a", head=translations(en="a", fr="b"))}, [("hreflang_mismatch", "a")]),
    "dead hreflang": ({"a": page("a", head=translations(x_default="gone"))}, [("hreflang_mismatch", "a")]),
    "other language": (
        {"a": page("a", head=translations(en="a", fr="b")), "b": page("b", head=translations(en="a", de="b"))},
        [("hreflang_mismatch", "a")],
    ),
    "noindex": ({"a": page("a", head=NOINDEX), "sitemap.xml": sitemap("a", "b")}, [("noindex_in_sitemap", "a")]),
    "noindex header": ({"a": TEXT_NOINDEX, "sitemap.xml": sitemap("a")}, [("noindex_in_sitemap", "a")]),
    "dead entry": ({"sitemap.xml": sitemap("gone")}, [("broken_sitemap_entry", "gone")]),
    "orphan that links to itself": (
        {"c": page("c", "c", "#top", "/"), "sitemap.xml": sitemap("", "c")},
        [("orphan_page", "c")],
    ),
    "orphans that link to each other": (
        {"c": page("c", "d"), "d": page("d", "c"), "sitemap.xml": sitemap("c", "d")},
        [("orphan_page", "c"), ("orphan_page", "d")],
    ),
    "deep, though in the sitemap": (
        {"a": page("a", "2"), "2": page("2", "3"), "3": page("3", "4"), "4": page("4"), "sitemap.xml": sitemap("4")},
        [("deep_page", "4")],
    ),
    "alt": ({"a": page("a", body="<img src=i.png><img src=i.png>"), "i.png": PNG}, [("missing_alt", "a")]),
}

NO_FAULTS = {
    "one redirect": {"a": redirect("b", 301)},
    "meta refresh": {"a": "<meta http-equiv=refresh content='0; url=b'>"},
    "index file": {"a": page("a", "index.html", "/?utm_source=a"), "index.html": HOME[""]},
    "copy with a canonical": {"a": page("b", head=canonical("b"))},
    "copy of another site's": {"a": page("b", head=canonical("http://b.test/x")), "http://b.test/x": page("x")},
    "noindex": {"a": NOINDEX + "Bare", "b": NOINDEX + "Bare"},
    "noindex with a canonical": {name: page(name, head=NOINDEX + canonical("b")) for name in "ab"},
    "not HTML": {
        "a": PNG,
        "b": PNG,
        "c": Reply("x", headers={"Content-Type": "text/plain"}),
        "sitemap.xml": sitemap("c"),
    },
    "not HTTP": {"a": page("a", "mailto:me@a.test", "javascript:go()", "tel:1")},
    "decoration": {
        "a": page(
            "a",
            body='<img src=i.png alt=""><img src=i.png alt><img src=i.png role=presentation><img src=i.png width=1 '
            "height=1><img src=i.png aria-label=Map><p aria-hidden=true><img src=i.png>"
            "<template><img src=x></template>",
        ),
        "i.png": PNG,
    },
    "logo as h1": {"a": page("a").replace("<h1>a", "<h1><img src=i.png alt=Logo>"), "i.png": PNG},
    "gallery": {
        **{name: page("x", body=f"<img alt=x src={name}.png>").replace("<title>x", f"<title>{name}") for name in "ab"},
        **dict.fromkeys(["a.png", "b.png"], PNG),
    },
    "blocked and unknown": {
        "a": page("a", "private", "http://b.test/", "http://c.test/", "http://d.test/"),
        "private": Reply("No", 403),
        "http://b.test/": Reply("No", 403),
        "http://c.test/": Reply("Oh", 500),
        "http://d.test/": redirect("/"),
    },
    "sign-in form": {"a": redirect("login"), "login": "<form></form>"},
    "hreflang": {
        "a": page("a", head=translations(en_GB="a", fr="b", x_default="/")),
        "b": page("b", head=translations(en="a", fr_FR="b", x_default="b")),
    },
    "hreflang without self": {"a": page("a", head=translations(fr="b")), "b": page("b", head=translations(en="a"))},
    "translated title": {"a": "<html lang=en>" + page("x"), "b": "<html lang=fr>" + page("x")},
    "linked by a redirect": {"a": redirect("c"), "c": page("c"), "sitemap.xml": sitemap("c")},
    "linked by a spelling": {
        "a": page("a", "c/index.html"),
        **dict.fromkeys(["c/", "c/index.html"], page("c")),
        "sitemap.xml": sitemap("c/"),
    },
    "linked by a copy": {"a": page("c", head=canonical("c")), "c": page("c"), "sitemap.xml": sitemap("c")},
    "script shell": {"a": "<div id=root></div><script src=app.js></script>", "app.js": "start()"},
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_found_and_nothing_else(server, web, connect, name):
    pages, expected = FAULTS[name]
    serve(server, HOME | pages)
    audit = web.audit(SITE)
    assert (found(audit), audit.partial) == (expected, [])
    asked = len(server.log)
    assert connect(offline=True).audit(SITE).rows == audit.rows
    assert len(server.log) == asked


@pytest.mark.parametrize("name", NO_FAULTS)
def test_what_only_looks_like_a_fault(server, web, name):
    serve(server, HOME | NO_FAULTS[name])
    audit = web.audit(SITE)
    assert (found(audit), audit.partial) == ([], [])


@pytest.mark.parametrize("external", [True, False])
def test_an_address_that_is_not_a_url_is_broken(server, web, connect, external):
    serve(server, {"": page("home", "http://", "http://a.test:port/", body="<img alt=x src=http://[x>")})
    audit = web.audit(SITE, external=external)
    assert found(audit) == [("broken_image", ""), ("broken_link", ""), ("broken_link", "")]
    assert connect(offline=True).audit(SITE).rows == audit.rows


def test_a_site_that_answers_every_address(server, web):
    server.pages = Answering({}, lambda url: "<title>Shop</title><p>We have looked, and have no such thing")
    serve(server, HOME | {"a": page("a", "x", "y", body="<img alt=x src=i.png>")})
    assert found(web.audit(SITE)) == [("broken_image", "a"), ("broken_link", "a"), ("broken_link", "a")]


def test_a_start_that_redirects_to_another_host(server, web):
    www = "http://www.a.test/"
    serve(server, {"": redirect("http://a.test/1"), "1": redirect(www), www: page("home", "a"), www + "a": page("a")})
    serve(server, {www + "sitemap.xml": sitemap("", "a", "b", site=www), www + "b": page("b")})
    audit = web.audit("a.test", external=False)
    assert (found(audit), audit.pages) == ([("orphan_page", www + "b")], 3)


def test_a_preview_whose_canonicals_name_the_live_site(server, web):
    serve(server, {"": page("x", "a", head=canonical("http://live.test/en/"))})
    serve(server, {"a": page("x", head=canonical("http://live.test/en/a"), body="More")})
    assert found(web.audit(SITE, external=False)) == [("duplicate_title", ""), ("duplicate_title", "a")]


def test_a_folder_with_its_own_sitemap(server, web):
    serve(
        server, {"docs": redirect("docs/"), "docs/": page("docs", "../blog", "../gone"), "blog": "Bare <a href=x>x</a>"}
    )
    serve(server, {"docs/sitemap.xml": sitemap("docs/lost"), "docs/lost": page("lost")})
    assert found(web.audit(SITE + "docs")) == [("broken_link", "docs/"), ("orphan_page", "docs/lost")]
    assert SITE + "x" not in server.requested


@pytest.mark.parametrize("folder", ["docs/", "docs/en/"])
@pytest.mark.parametrize("start", [redirect("en/"), '<meta http-equiv="refresh" content="0; URL=en/">'])
def test_a_start_that_redirects_has_a_sitemap_in_either_folder(server, web, connect, start, folder):
    serve(server, {"docs/": start, "docs/en/": page("docs"), "docs/en/lost": page("lost")})
    serve(server, {f"{folder}sitemap.xml": sitemap("docs/en/lost")})
    for connection in (web, connect(offline=True)):
        audit = connection.audit(SITE + "docs/")
        assert (found(audit), audit.notices) == ([("orphan_page", "docs/en/lost")], [])


def test_the_hreflang_relation(server, web):
    feed = '<link rel="alternate" type="application/rss+xml" hreflang="en" href="feed">'
    serve(server, {"": page("home", head=translations(en_GB="/", x_default="//b.test") + feed)})
    rows = web.execute("SELECT lang, alternate_url FROM hreflang WHERE url = 'a.test'").fetchall()
    assert rows == [("en-gb", SITE), ("x-default", "http://b.test/")]
