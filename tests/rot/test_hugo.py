import pytest

from tests.rot.marked import check_marked, repaired

SITE = {
    "layouts/_default/single.html": '<main id="main">{{ .Content }}</main>',
    "layouts/_default/list.html": "<body>{{ .Content }}</body>",
    "content/docs/Big Name.md": "## Part",
    "content/docs/sub/_index.md": "---\ntitle: Sub\n---\nSub",
    "content/docs/sub/b.md": "+++\nslug = 'bee'\naliases = ['old', '/older/']\ntags = ['High Water']\n+++\n## B",
    "content/docs/leaf/index.md": "---\nslug: bundle\n---\n![a](x.png)",
    "content/docs/leaf/x.png": "",
    "content/docs/leaf/part.md": "## Included",
    "content/docs/own.md": '{"url": "/Own/Place"}\nText',
    "content/docs/draft.md": "---\ndraft: true\n---\n[a](/nope/)",
    "content/news/first.md": "---\ntitle: Hello, World\ndate: 2020-03-04\n---\n",
    "static/img/y.png": "",
}


def project(page, config="", others=None):
    config = f"baseURL = 'https://a.test/'\n{config}"
    return {"hugo.toml": config, **SITE, "content/docs/a.md": page, **(others or {})}


@pytest.fixture
def check(connect, tmp_path):
    return lambda *arguments: check_marked(connect, tmp_path / "project", project(*arguments))


def test_front_matter_may_have_tabs_within_a_line(check):
    check("---\nweight: 1\t# first\naliases:\t[/former/]\n---\n[a](/former/)\n[a](/docs/nope/) BROKEN")


def test_links_lead_to_published_addresses(check):
    page = """
        [a](../big-name/#part) [a](/docs/sub/bee) [a](/docs/sub/old/) [a](/older/) [a](/Own/Place/) [a](/) [a](/news/)
        [a](/2020/03/hello-world/) [a](/tags/high-water/) ![a](../bundle/x.png) ![a](/img/y.png)
        <a href="/nope/">is dropped</a>
        [a](big-name/) BROKEN
        [a](sub/b.md) BROKEN
        [a](/docs/sub/b/) BROKEN
        [a](/docs/draft/) BROKEN
        [a](/docs/leaf/part/) BROKEN
        [a](/news/first/) BROKEN
        [a](/tags/nope/) BROKEN
        ![a](leaf/x.png) BROKEN
        {{< figure src="/img/nope.png" >}} BROKEN
        [a](#main) UNKNOWN
    """
    check(page, "[permalinks]\nnews = '/:year/:month/:title/'")


def test_refs_lead_to_content(check):
    check("""
        ## Here
        [a]({{< ref "sub/b.md#b" >}}) [a]({{< relref "/docs/sub" >}}) [a]({{% ref "first" %}}) [a]({{< ref "#here" >}})
        [a]({{< ref path="docs/LEAF/index.md" >}}) [a]({{< ref "/news" >}}) `{{</* ref "nope" */>}}`
        [a]({{< ref "sub/bee" >}}) BROKEN
        [a]({{< ref "./b.md" >}}) BROKEN
        [a]({{< ref "sub/b.md#nope" >}}) BROKEN
        [a]({{< ref "sub/b.md" >}}#nope) BROKEN
    """)


def test_headings_have_the_ids_of_old_and_new_versions(check):
    check("""
        ## A -- b
        ## _Under_ `x_y`
        ## Twice
        ## Twice
        ## Own {#Mine .wide}
        <a id="raw"></a>

        [a](#a----b) [a](#a--b) [a](#_under_-x_y) [a](#under-x_y) [a](#twice-1) [a](#Mine)
        [a](#own) BROKEN
        [a](#twice-2) BROKEN
        [a](#raw) BROKEN
    """)


def test_settings_change_ids_addresses_and_raw_html(check):
    config = """uglyURLs = true
        [markup.goldmark]
        renderer.unsafe = true
        parser.autoHeadingIDType = 'blackfriday'
    """
    page = """
        ## It's v1.2
        <a id="raw" href="sub/bee.html">a</a> [a](#it-s-v1-2) [a](#raw)
        <a href="sub/bee/">a</a> BROKEN
        [a](#its-v12) BROKEN
    """
    check(page, config, {"content/docs/leaf/index.md": "![a](leaf/x.png)"})


def test_shortcodes_are_judged_by_their_templates(check):
    others = {
        "layouts/shortcodes/note.html": "<aside>{{ .Inner | markdownify }}</aside>",
        "layouts/shortcodes/sample.html": '<pre id="{{ .Get 0 | urlize }}">{{ .Inner }}</pre>',
        "layouts/shortcodes/include.html": "{{ readFile (.Get 0) | markdownify }}",
        "layouts/shortcodes/options.html": '{{ range site.Data.options }}<h2 id="{{ .name }}"></h2>{{ end }}',
        "layouts/shortcodes/box.html": "<div>{{ .Inner }}</div>",
        "content/docs/options.md": "All: {{< options >}}",
    }
    page = """
        # A
        {{< box >}}
        {{< note >}}
        ## Inside
        [a](/nope/) BROKEN
        {{< /note >}}
        {{< /box >}}
        {{< sample "My File" >}}
        [a](/nope/)
        {{< /sample >}}
        {{< include "content/docs/leaf/part.md" >}}

        [a](#inside) [a](#my-file) [a](#included)
        [a](#nope) BROKEN
        [a](../options/#any) UNKNOWN
    """
    check(page, "", others)


def test_a_render_hook_lets_links_name_files(check):
    hook = {"themes/t/layouts/_default/_markup/render-link.html": "{{ .Page.GetPage .Destination }}"}
    check("[a](sub/b.md#b) [a](../sub/bee/)\n[a](sub/nope.md) BROKEN\n[a](sub/b.md#nope) BROKEN", "theme = 't'", hook)


def test_a_layout_may_edit_links_and_a_cascade_may_hide_pages(check):
    others = {
        "layouts/_default/single.html": '{{ .Content | replaceRE "[.]md" "/" | safeHTML }}',
        "content/parts/_index.md": "---\ncascade: {build: {render: never}}\n---\n",
        "content/parts/c.md": "[a](#on-the-page-that-shows-it)",
    }
    check("[a](sub/b.md) UNKNOWN\n[a](sub/nope.md) BROKEN\n[a](/parts/c/) BROKEN", "", others)


def test_an_absent_module_explains_only_what_it_could_provide(check):
    page = """
        {{% alert %}}
        [a](/docs/nope/) BROKEN
        {{% /alert %}}
        [a](sub/nope.md) BROKEN
        [a](#nope) BROKEN
        ![a](/img/nope.png) BROKEN
        [a](sub/b.md) UNKNOWN
        ![a](/icons/logo.svg) UNKNOWN
    """
    check(page, "[[module.imports]]\npath = 'a.test/theme'")


def test_languages_and_a_base_come_from_a_folder_of_settings(connect, tmp_path):
    files = {
        "config/_default/config.yaml": "baseURL: https://a.test/tides/",
        "config/_default/languages.toml": "[en]\nweight = 1\n[fr]\nweight = 2",
        "content/a.md": "## Here\n[a](/tides/fr/a/#ici)\n[a](/tides/fr/b/) BROKEN\n[a](/elsewhere/) UNKNOWN",
        "content/a.fr.md": '## Ici\n{{< ref "a.md#ici" >}}\n{{< ref "a.md#here" >}} BROKEN',
        "content/b.md": "",
    }
    check_marked(connect, tmp_path / "project", files)


def test_another_tools_config_is_not_taken_for_hugos(connect, tmp_path):
    files = {"config.toml": "base_url = '/'\ntitle = 'Zola'", "content/a.md": "[a](b.md)", "content/b.md": ""}
    assert "Hugo" not in check_marked(connect, tmp_path / "project", files).generators


def test_a_repair_keeps_the_style_of_link(connect, tmp_path):
    page = '[a]({{< ref "/docs/b.md#b" >}}) [a]({{< relref "./b" >}}) [a](/docs/b/#b) [a](../b) ![a](/y.png)'
    assert repaired(connect, tmp_path / "project", project(page), "content/docs/a.md") == (
        '[a]({{< ref "/docs/sub/b.md#b" >}}) [a]({{< relref "./sub/b" >}}) [a](/docs/sub/bee/#b) [a](../sub/bee)'
        " ![a](/img/y.png)"
    )
