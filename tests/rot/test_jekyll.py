from textwrap import dedent

import pytest

from tests.rot.marked import check_marked, repaired

PAGE = "---\n---\n"
SITE = {
    "Gemfile": "gem 'jekyll'",
    "guide/index.md": PAGE,
    "guide/b.md": PAGE + "## Part",
    "guide/own.md": "---\npermalink: /mine/\nredirect_from: /old/\n---\n",
    "guide/x.png": "",
    "plain.md": "# Plain",
    "_posts/2020-03-04-Hello.md": "---\ncategories: News\n---\n## Hi",
    "_docs/deep/c.md": PAGE + "C",
    "_hidden/d.md": PAGE,
}


def project(page, config="", others=None):
    return {"_config.yml": config, **SITE, "a.md": PAGE + dedent(page), **(others or {})}


@pytest.fixture
def check(connect, tmp_path):
    return lambda *arguments: check_marked(connect, tmp_path / "project", project(*arguments))


def test_links_lead_to_published_addresses(check):
    page = """
        [a](guide/) [a](guide/b.html#part) [a](/guide/b) [a](/mine/) [a](/old/) [a](plain.md) ![a](guide/x.png)
        [a](/news/2020/03/04/Hello.html) [a](/docs/deep/c.html)
        [a](guide/b.md) BROKEN
        [a](guide/b/) BROKEN
        [a](guide/own.html) BROKEN
        [a](plain.html) BROKEN
        [a](_hidden/d.html) BROKEN
        [a](left/out.txt) BROKEN
        ![a](x.png) BROKEN
    """
    config = "collections: {docs: {output: true}}\nexclude: [left]\nplugins: [jekyll-redirect-from]"
    check(page, config, {"left/out.txt": ""})


def test_permalinks_come_from_the_style_the_collection_and_defaults(check):
    config = """
        permalink: /:year/:title/
        collections:
          docs: {output: true, permalink: /manual/:name/}
        defaults:
          - {scope: {path: guide/b.md}, values: {permalink: /by-default/:basename}}
    """
    check("[a](../2020/Hello/) [a](../manual/c/) [a](/by-default/b.html)\n[a](guide/) BROKEN", config)


def test_liquid_links_are_followed(check):
    page = """
        [a]({% link guide/b.md %}#part) [a]({% post_url 2020-03-04-Hello %}) [a]({{ site.baseurl }}/mine/)
        [a]({{ "/guide/b.html#part" | relative_url }}) <img src="{{ 'guide/x.png' | relative_url }}"> [a](/tides/mine/)
        [a]({{ page.next.url }}) {% comment %}[a](nope){% endcomment %} `{% raw %}{% link nope.md %}{% endraw %}`
        [a]({% link guide/nope.md %}) BROKEN
        [a]({% link guide/b.md %}#nope) BROKEN
        [a]({% post_url 2020-03-05-Hello %}) BROKEN
        [a]({{ site.baseurl }}/nope/) BROKEN
        <a href="{{ "/nope/" | relative_url }}">a</a> BROKEN
        [a](/mine/) UNKNOWN

        {% highlight md %}
        [a](nope)
        {% endhighlight %}
    """
    check(page, "baseurl: /tides")


def test_anchors_come_from_kramdown_and_includes(check):
    page = """
        ## 1. A -- `--b`
        ## Own {#mine}

        <div>Raw</div>
        ## After HTML

        A paragraph.
        {: .note #noted}

        {% include shared.md %}

        ## Version {{ site.version }}

        [a](#1-a----b) [a](#after-html) [a](#mine) [a](#noted) [a](#shared) [a][defined there]
        [a](#nope) BROKEN
        [a](#version-2) UNKNOWN
        [a](themed.html#any) UNKNOWN
    """
    others = {
        "_includes/shared.md": "## Shared\n\n[a](nope.html) BROKEN\n\n[defined there]: guide/",
        "themed.md": PAGE + "{% include of-the-theme.html %}",
    }
    check(page, "", others)


def test_github_pages_builds_plain_markdown_and_rewrites_links_to_files(check):
    page = """
        [a](guide/b.md#part) [a](/guide/own.md) [a](plain.html#plain) [a](more/)
        [a](guide/nope.md) BROKEN
        [a](plain.md#nope) BROKEN
        <a href="guide/b.md">a</a> BROKEN
        [two
        lines](guide/b.md) BROKEN
        [a](/repository/guide/b.html) UNKNOWN
    """
    readme = "[a](../.github/x.md) UNKNOWN\n[a](../.github) UNKNOWN\n[a](../../../issues) UNKNOWN\n[a](x.md) BROKEN"
    others = {"Gemfile": "gem 'github-pages'", "more/README.md": readme, ".github/x.md": ""}
    check(page, "", others)


def test_a_post_with_a_time_may_be_published_a_day_apart(check):
    post = {"_posts/2021-01-01-late.md": "---\ndate: 2021-01-01 23:30:00 -0800\n---\n"}
    check("[a](/2021/01/02/late.html) UNKNOWN\n[a](/news/2020/03/05/Hello.html) BROKEN", "", post)


def test_a_plugin_explains_only_what_it_could_make(check):
    check("[a](/tag/tides/) UNKNOWN\n[a](/guide/nope.html) BROKEN", "plugins: [jekyll-archives]")


def test_another_tools_config_is_not_taken_for_jekylls(connect, tmp_path):
    files = {"_config.yml": "title: A book", "_toc.yml": "", "a.md": "[a](b.md)", "b.md": ""}
    assert "Jekyll" not in check_marked(connect, tmp_path / "project", files).generators


def test_a_repair_keeps_the_style_of_link(connect, tmp_path):
    page = "[a]({% link b.md %}#part) [a]({{ site.baseurl }}/b.html) [a]({{ '/b' | relative_url }}) [a](b.md#part)"
    files = project(page, "baseurl: /tides\nplugins: [jekyll-relative-links]")
    assert repaired(connect, tmp_path / "project", files, "a.md") == PAGE + (
        "[a]({% link guide/b.md %}#part) [a]({{ site.baseurl }}/guide/b.html) [a]({{ '/guide/b' | relative_url }})"
        " [a](guide/b.md#part)"
    )


def test_liquid_may_write_reference_definitions(check):
    page = """
        [text][where-filter] [text][sort-tag] [text][maybe]
        [text][nope] BROKEN

        {% for each in page.filters %}
        [{{ each }}-filter]: /guide/#{{ each }}
        {% endfor %}
        {% for each in page.tags %}[{{ each | downcase }}-Tag]: /guide/
        {% endfor %}
        {% if page.more %}[maybe]: /guide/{% endif %}
    """
    check(page)


def test_only_the_last_definition_of_a_label_counts(check):
    check("[a][x]\n\n[x]: nope.html\n[x]: guide/b.html")
