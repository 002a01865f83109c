import random

import pytest

from squeal import urls


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("HTTP://A.TEST:80/v/aB3", "http://a.test/v/aB3"),
        ("a.test/v/Ab3#top", "http://a.test/v/Ab3"),
        ("localhost:8000/x", "http://localhost:8000/x"),
        ("[::1]:8000", "http://[::1]:8000/"),
        ("//a.test", "http://a.test/"),
        ("\ufeff\0 https://a.test/x\xa0\n", "https://a.test/x"),
        ("ht\ntps://a.test/long\n/path", "https://a.test/long/path"),
        ("bücher.test/a b\0c", "http://xn--bcher-kva.test/a%20b%00c"),
        ("tel:112", "tel:112"),
        ("mailto:me@a.test", "mailto:me@a.test"),
        ("", None),
        ("/path", None),
        ("two words", None),
        ("http://a.test:99999", None),
        ("http://a.test/\ud800", None),
    ],
    ids=ascii,
)
def test_normalize(typed, url):
    assert urls.normalize(typed) == url


def test_normalizing_twice_changes_nothing():
    pieces = ["http", "file", "a", "80", "[::1]", "xn--", "%2e", "//", "..", *":/\\.?#@%| \t\0\ud800\xa0éß"]
    rng = random.Random(5)
    normalized = {urls.normalize("".join(rng.choices(pieces, k=rng.randrange(8)))) for _ in range(30_000)}
    normalized.discard(None)
    assert len(normalized) > 1000
    assert [url for url in normalized if urls.normalize(url) != url] == []


def test_resolve():
    assert urls.resolve("http://a.test/guide/", "setup") == ("http://a.test/guide/setup", None)
    assert urls.resolve("http://a.test/guide", "setup#") == ("http://a.test/setup", "")
    assert urls.resolve("http://a.test/", "http://[") is None


def test_parts():
    url = "https://me:pw@www.a.test:8443/x/y/z.html?to=/a@b"
    assert urls.host(url) == "www.a.test"
    assert urls.authority(url) == "www.a.test:8443"
    assert urls.origin(url) == "https://www.a.test:8443"
    assert urls.host("http://[::1]:80/") == "[::1]"
    assert urls.host("mailto:me@a.test") is None


@pytest.mark.parametrize(
    ("url", "folder", "parent"),
    [
        ("http://a.test/x/y/z?to=/a/b", "http://a.test/x/y/", "http://a.test/x/"),
        ("http://a.test/z", "http://a.test/", None),
        ("git://a.test", "git://a.test/", None),
        ("mailto:a/b", "mailto:a/b", None),
    ],
)
def test_directories(url, folder, parent):
    assert (urls.directory(url), urls.parent_directory(url)) == (folder, parent)


@pytest.mark.parametrize(
    "name",
    ["alpha.ac.jp", "beta.ac.jp", "one.github.io", "two.github.io", "www.org", "127.0.0.1", "localhost"],
)
def test_hosts_that_are_sites_of_their_own(name):
    assert urls.site(f"http://{name}/") == name


def test_subdomains_share_a_site():
    assert urls.site("http://www.cs.alpha.ac.jp:81/") == "alpha.ac.jp"
