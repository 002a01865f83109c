import pytest

from tests.document import read

ARTICLE = "<p>A sentence of an ordinary length about nothing much." * 40
SCRIPT = "<script src=bundle.js></script>"


@pytest.mark.parametrize(
    "markup",
    [
        "<title>Just a moment...</title>",
        "<p>checking your browser",
        "<h1>a.test</h1><p>Checking your browser before accessing a.test.</p>",
        "<p>Please wait while we are checking your browser...",
        "<title>Making sure you&#39;re not a bot!</title>",
        "<p>Verifying you are human. This may take a few seconds.",
        "<script>window._cf_chl_opt = {}</script>",
        "<script src='https://ct.captcha-delivery.com/c.js'></script>",
    ],
)
def test_bot_walls(markup):
    assert read(markup).bot_wall


@pytest.mark.parametrize(
    "markup",
    [
        "<title>Just a moment...</title>" + ARTICLE,
        '<h1>Bot walls</h1><p>They say "checking your browser" and set <code>_cf_chl_opt</code>.',
        "<h1>Checking your browser settings</h1>",
        "<h1>403 Forbidden</h1>",
        "<p>Hello<script src=/cdn-cgi/challenge-platform/scripts/jsd/main.js></script>",
        "<title>Client Challenge</title>" + ARTICLE,
        "<title>The client challenge, explained</title><p>Fastly loads it from <code>/_fs-ch-1T/script.js</code>.",
        "<title>Sign in</title><script src=/_fs-ch-1T/challenge.js></script><div class=fastly-challenge></div>",
        "<h1>Forbidden</h1><p>You don't have permission to access /x on this server.",
        f"<div id=root></div>{SCRIPT}<script src='/_Incapsula_Resource?SWJIYLWA=7' async></script>",
        "<img src=comic.png><script src='/_Incapsula_Resource?SWJIYLWA=7' async></script>",
        "<p>Hello<script src=https://js.datadome.co/tags.js></script><script src=//client.px-cdn.net/main.js></script>",
        "<h1>Anubis</h1><p>The god of the dead.<p>Protected by DDoS-Guard and Sucuri.",
        "",
    ],
    ids=lambda markup: markup[:30],
)
def test_pages_that_only_resemble_bot_walls(markup):
    assert not read(markup).bot_wall


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (f"<title>App</title><div></div>{SCRIPT}", True),
        (f"<p>Loading…</p>{SCRIPT}", True),
        (f"<a href=/>Home</a><div id=root></div>{SCRIPT}", True),
        (f"<h1>Maps</h1><noscript>Please enable JavaScript.</noscript>{SCRIPT}", True),
        (f"<body><noscript><img src=pixel></noscript>{SCRIPT}", True),
        (f"<h1>Shop</h1><ul id=products></ul>{SCRIPT}", True),
        (f"<table><thead><tr><th>Port</thead><tbody></tbody></table>{SCRIPT}", True),
        (f"<h1>Shop</h1><div id=list>Loading…</div>{SCRIPT}", True),
        ("<h1>Shop</h1><div id=list></div><script>list.innerHTML = lamps()</script>", True),
        ("<x-card>Lamp</x-card><script>this.attachShadow({mode: 'open'})</script>", True),
        (f"<h1>Closed on Sundays</h1><div id=spacer></div>{SCRIPT}", False),
        ("<div id=root></div>", False),
        ("<script type=application/ld+json>{}</script>", False),
        (f"<h1>Closed on Sundays</h1>{SCRIPT}", False),
        (f"<img src=comic.png>{SCRIPT}", False),
        (f"<div id=root><p>Rendered already</div>{SCRIPT}", False),
        (f"<noscript>Please enable JavaScript.</noscript>{SCRIPT}{ARTICLE}", False),
    ],
    ids=lambda value: str(value)[:30],
)
def test_shells_that_scripts_fill(markup, expected):
    assert read(markup).needs_javascript is expected
