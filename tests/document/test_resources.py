import pytest

from tests.document import read


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<img src=/a><script src=/b></script><img src=/a#again>", "/a image, /b script"),
        (
            '<img srcset="/i/w_80,h_80/cat.png 1x, /i/cat@2x.png 2x">',
            "/i/w_80,h_80/cat.png image, /i/cat@2x.png image",
        ),
        ('<picture><source srcset="/a, /b 2x,/c 3x"></picture>', "/a image, /b image, /c image"),
        ("<video src=/a poster=/b><source src=/c></video>", "/a media, /b image, /c media"),
        ("<link rel='Shortcut Icon' href=/a><link rel=stylesheet href=/b>", "/a image, /b style"),
        ("<link rel=preload as=script href=/a>", "/a script"),
        ("<input type=IMAGE src=/a><input src=/b>", "/a image"),
        ("<iframe src=/a></iframe>", "/a frame"),
        ("<frameset><frame src=/a></frameset>", "/a frame"),
    ],
)
def test_resources(markup, expected):
    found = ", ".join(f"{url.removeprefix('http://a.test')} {kind}" for url, kind in read(markup).resources)
    assert found == expected


@pytest.mark.parametrize(
    "markup",
    [
        '<meta content="Bakery.org">',
        '<link rel="dns-prefetch" href="//cdn.test"><link rel=preconnect href=//cdn.test>',
        '<img src=" DATA:image/gif;base64,R0lG" srcset="data:image/png;base64,AAAA 2x">',
        "<img src=''><script></script><iframe src=about:blank></iframe>",
        "<template><img src=a></template>",
    ],
)
def test_what_is_not_a_resource(markup):
    facts = read(markup)
    assert facts.resources == facts.links == []
