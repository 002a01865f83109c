import pytest

from tests.document import URL, read


def test_title_language_and_canonical_url():
    facts = read("<html lang=' en-GB'><title> Tea &amp;\n milk </title><link rel=Canonical href=/tea#top>")
    assert (facts.title, facts.lang, facts.canonical_url) == ("Tea & milk", "en-gb", "http://a.test/tea")


def test_unusable_statements_are_absent():
    facts = read("<html lang=''><link rel=canonical href='http://['><svg><title>Icon</title></svg>")
    assert (facts.title, facts.lang, facts.canonical_url) == (None, None, None)


@pytest.mark.parametrize(
    ("name", "content", "noindex", "nofollow"),
    [
        ("ROBOTS", "NoIndex,follow", True, False),
        ("robots", "none", True, True),
        ("squeal", "nofollow", False, True),
        ("otherbot", "none", False, False),
        ("robots", "max-image-preview: none", False, False),
    ],
)
def test_robot_rules(name, content, noindex, nofollow):
    facts = read(f'<meta name="{name}" content="{content}">')
    assert (facts.noindex, facts.nofollow) == (noindex, nofollow)


@pytest.mark.parametrize(
    ("content", "destination"),
    [
        ("0; URL=/new", "http://a.test/new"),
        ("5,url = '/new#part' ignored", "http://a.test/new"),
        ("0.5 /new", "http://a.test/new"),
        ("6; url=/new", None),
        ("9" * 5000 + "; url=/new", None),
        ("0", None),
        (f"0; url={URL}#again", None),
        ("0; url=javascript:go()", None),
        ("0; url=http://[", None),
        ("soon; url=/new", None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refresh(content, destination):
    assert read(f'<meta content="{content}" http-equiv="Refresh">').refresh_url == destination


@pytest.mark.parametrize("before", ["<head>", "<body>"])
def test_a_refresh_for_browsers_without_scripts_is_not_a_redirect(before):
    markup = before + '<noscript><meta content="0; URL=/new" http-equiv="Refresh"></noscript><p>An article'
    assert read(markup).refresh_url is None
