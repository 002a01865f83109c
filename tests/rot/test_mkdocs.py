from contextlib import chdir

import pytest

from squeal.errors import DataError
from tests.rot.marked import check_marked, repaired, write

PAGES = {
    "docs/index.md": "# Home",
    "docs/guide/README.md": "# Guide",
    "docs/guide/b.md": "# B\n## Part",
    "docs/img/x.png": "",
    "docs/two words.md": "",
}


@pytest.fixture
def check(connect, tmp_path):
    def check(config, page, others=None):
        files = {"mkdocs.yml": f"site_name: S\n{config}", **PAGES, "docs/guide/a.md": page, **(others or {})}
        return check_marked(connect, tmp_path / "project", files)

    return check


def test_markdown_links_start_from_the_source_and_others_from_the_built_page(check):
    page = """
        [a](b.md#part) [a](../index.md) ![a](../img/x.png#only-dark) [a](README.md) [a](../two words.md)
        [a](../b/#part) [a](../b) [a](../../) ![a](../../img/x.png) [a](/guide/b/) [a](../b/index.html)
        <img src="../../img/x.png"> <a href="../b/">a</a> <a href="../../../../guide/">a</a>
        <img src="../img/x.png"> BROKEN
        <a href="b.md">a</a> BROKEN
        [a](b) BROKEN
        [a](../b.html) BROKEN
        [a](/guide/b.md) BROKEN
        [a](/guide/nope/) BROKEN
        [a](/project/guide/b/) UNKNOWN
        [a](B.md) BROKEN
        [a](b.md#nope) BROKEN
        [a](../b/#nope) BROKEN
        [a](../../img/) BROKEN
        [a](../../LICENSE.md) BROKEN
        [a](../no such.md) BROKEN
        [text][nope] BROKEN
    """
    check("", page, {"LICENSE.md": ""})


def test_settings_are_inherited_and_decide_the_addresses(check):
    page = """
        [a](b.html#part) <a href="../index.html">a</a> <img src="../img/x.png">
        [a](/tides/guide/b.html) [a](/guide/b.md)
        [a](../b/) BROKEN
        [a](/tides/nope.html) BROKEN
        [a](/other/) UNKNOWN
        [a](../../other/) UNKNOWN
    """
    base = """
        use_directory_urls: !ENV [PRETTY, false]
        site_url: https://a.test/tides/
        validation: {links: {absolute_links: relative_to_docs}}
    """
    check("INHERIT: base.yml", page, {"base.yml": base})


def test_what_is_left_out_is_neither_checked_nor_a_target(check):
    page = """
        [a](../drafts/kept.md) <img src="../../logo.svg"> [a](../../static.html#here)
        [a](../drafts/c.md) BROKEN
        [a](../.hidden/c.md) BROKEN
        [a](../README.md) BROKEN
    """
    unchecked = ("docs/drafts/c.md", "docs/.hidden/c.md", "docs/README.md", "site/c.md", "theme/c.md")
    others = dict.fromkeys(unchecked, "[a](nope.md)") | {"docs/drafts/kept.md": "", "theme/logo.svg": ""}
    others["docs/static.html"] = '<a id=here href="guide/b/#part">\n<a href="guide/b.md"> BROKEN'
    check("theme: {name: mkdocs, custom_dir: theme}\nexclude_docs: |\n  drafts/*\n  !drafts/kept.md", page, others)


def test_links_in_the_configuration(check):
    config = """
nav:
  - index.md
  - Guide:
      - "B: the rest": 'guide/b.md'
      - Gone: guide/gone.md  # BROKEN
  - Elsewhere: https://a.test/
extra_css: [gone.css]  # BROKEN
plugins:
  - redirects:
      redirect_maps:
        old.md: guide/b.md#part
        older.md: gone.md  # BROKEN
"""
    check(config, "[a](../../old/#any)\n[a](../old.md) BROKEN")


def test_blocks_are_those_of_python_markdown(check):
    page = """
        ---
        title: "[a](nope.md)"
        ---
        !!! note "[a](b.md)"

            [a](nope.md) BROKEN

                [code](nope.md)

            === "Tab"

                ```md
                [code](nope.md)
                ```

                - item

                    [a](nope.md) BROKEN

                ## In a tab

        Text
        #Tight
        [used]: b.md
        [unused]: nope.md

            [code](nope.md)

        <div>

        [raw](nope.md)

        <img src="nope.png"> BROKEN
        </div>

        <div markdown>
        [a](nope.md) BROKEN
        </div>

        1. item
            <!--
            - [comment](nope.md)
            -->

        > ```
        > [code](nope.md)
        > ```

        [a](#in-a-tab) [a](#tight) [text][used] [^1]

        [^1]: Note

            [a](nope.md) BROKEN
    """
    check("markdown_extensions: [admonition, extra, pymdownx.superfences, pymdownx.tabbed]", page)


PYMDOWNX = "!!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}"


@pytest.mark.parametrize(
    ("extensions", "text", "ids", "not_id"),
    [
        ("", "# Žluť & `<b>` -- *x*!\n# Dup\n# Dup ##\n# 漢字", "zlut-b-x dup dup_1 _1", "dup-1"),
        ("", "Title\n=====\n\n# [A](b.md) __init__ {#own}", "title a-init-own", "own"),
        ("attr_list", "# A {#b}\n# B\n# C {: .x }\n[](){ id=d } *e*{#e\\_f}", "b b_1 c d e_f", "a"),
        ("{toc: {separator: _}}", "# A b-c", "a_b-c", "a-b-c"),
        ("{toc: {slugify: !!python/name:markdown.extensions.toc.slugify_unicode }}", "# Žluť & x", "žluť-x", "zlut-x"),
        ("{toc: {slugify: !!python/name:pymdownx.slugs.uslugify_cased ''}}", "# A & B", "A--B", "a-b"),
        (f"{{toc: {{slugify: {PYMDOWNX}}}}}", "# Žluť & x", "žluť--x", "zlut-x"),
        ("pymdownx.emoji, smarty, footnotes", "# :smile: A--B[^n]\n\n[^n]: x", "ab fn:n fnref:n", "fn:m"),
        (f"{{pymdownx.tabbed: {{slugify: {PYMDOWNX}}}}}", '=== "A b"\n    x\n=== "A b"\n    x', "a-b a-b_1", "b"),
        ("pymdownx.tabbed", '=== "A"\n    x', "__tabbed_1_1", "a"),
        ("pymdownx.blocks.admonition", "/// note\n    attrs: {id: n}\n# A\n///", "n a", "note"),
    ],
)
def test_anchors(check, extensions, text, ids, not_id):
    links = " ".join(f"[a](#{each})" for each in ids.split())
    check(f"markdown_extensions: [{extensions}]", f"{text}\n\n{links}\n[a](#{not_id}) BROKEN")


def test_snippets_bring_their_headings_links_and_definitions(check):
    page = """
        [a](#whole) [a](#section) [a](#second) [text][shared] [a](#whole_1)
        [a](#outside) BROKEN
        [a](#first) BROKEN

        --8<-- "parts/whole.md"

        !!! note
            --8<-- "parts/sections.txt:one"

        --8<--
        parts/lines.txt:2:2

        ; parts/off.txt

        parts/whole.md
        --8<--

        ;--8<-- "parts/escaped.txt"
    """
    parts = {
        "parts/whole.md": "# Whole\n[a](b.md)\n[a](lines.txt) BROKEN\n",
        "parts/sections.txt": "# Outside\n--8<-- [start:one]\n# Section\n\n[a](nope.md) BROKEN\n--8<-- [end:one]\n",
        "parts/lines.txt": "# First\n# Second\n",
        "parts/links.md": "[shared]: b.md\n",
    }
    check("markdown_extensions: [admonition, {pymdownx.snippets: {auto_append: [parts/links.md]}}]", page, parts)


def test_a_missing_snippet_is_reported_and_a_loop_ends(connect, tmp_path):
    page = '--8<-- "docs/index.md"\n\n--8<-- "nope.md"\n'
    write(tmp_path, {"mkdocs.yml": "markdown_extensions: [pymdownx.snippets]", "docs/index.md": page})
    (finding,) = connect(offline=True).check([tmp_path / "docs"]).findings
    assert (finding.line, finding.link, finding.verdict) == (3, "nope.md", "missing_file")


def test_include_markdown_rewrites_the_links_that_it_brings(check):
    page = """
        {% include-markdown "../../parts/a.txt" start="<!--from-->" %}

        [a](#kept)
        [a](#cut) BROKEN
    """
    part = "# Cut\n<!--from-->\n# Kept\n[a](../docs/guide/b.md#part)\n[a](b.md) BROKEN"
    check("plugins: [include-markdown]", page, {"parts/a.txt": part})


def test_autorefs_resolves_a_label_that_looks_like_prose(check):
    check("plugins: [autorefs]", "[API][api] [API][]\n[API][nope] UNKNOWN", {"docs/c.md": "# API"})


def test_mkdocstrings_explains_only_names_of_code(check):
    page = """
        ::: tides.Table

        [text][part] [Part][]
        [a](#tides.Table.rows) UNKNOWN
        [text][tides.Table] UNKNOWN
        [a](#nope) BROKEN
        [a](b.md#tides.Table) BROKEN
        [text][no-such-label] BROKEN
        [a](nope.md) BROKEN
    """
    check("plugins: [mkdocstrings]", page)


@pytest.mark.parametrize(
    ("config", "link", "files"),
    [
        ("plugins: [{gen-files: {scripts: [gen.py]}}]", "../api.md", {"gen.py": "mkdocs_gen_files.open('api.md')"}),
        ("hooks: [hook.py]", "../api/x.md", {"hook.py": "files.append(File(name))"}),
        ("plugins: [home-made]", "../api/x.md", {}),
        ("plugins: [{coverage: {page_path: cover}}]", "../cover.md", {}),
        ("plugins: [blog]", "../../blog/2020/01/02/hello/", {}),
        ("plugins: [autolinks]", "x.png", {}),
        ("plugins: [macros]", "../c.md#row", {"docs/c.md": "{{ table() }}"}),
        ("plugins: [markdown-exec]", "../c.md#row", {"docs/c.md": '```python exec="1"\nprint()\n```'}),
        ("theme: material", "../../assets/images/favicon.png", {}),
        ("", "../cli.md", {".gitignore": "docs/cli.md"}),
    ],
)
def test_what_may_be_generated_is_unknown_and_the_rest_is_still_judged(check, config, link, files):
    check(config, f"[a]({link}) UNKNOWN\n[a](nope.md) BROKEN\n![a](nope.png) BROKEN\n[a](b.md#nope) BROKEN", files)


@pytest.mark.parametrize(("english", "french"), [("{}.en.md", "{}.fr.md"), ("en/{}.md", "fr/{}.md")])
def test_a_translation_falls_back_on_the_default_language(connect, tmp_path, english, french):
    files = {
        "mkdocs.yml": "plugins: [{i18n: {languages: [{locale: en, default: true}, {locale: fr}]}}]\nnav: [a.md]",
        f"docs/{english.format('a')}": "[a](b.md#one) [a](../fr/b/#un)\n[a](b.md#un) BROKEN",
        f"docs/{english.format('b')}": "# One",
        f"docs/{english.format('c')}": "",
        f"docs/{french.format('a')}": "[a](b.md#un) [a](c.md) [a](../c/)\n[a](d.md) BROKEN",
        f"docs/{french.format('b')}": "# Un",
    }
    check_marked(connect, tmp_path / "project", files)


def test_a_repair_keeps_the_style_of_each_link(connect, tmp_path):
    page = '[a](./c.md#part) <a href="../c/#part">a</a> [a](/guide/c) <img src="../../img/x.png">\r\n'
    files = {"mkdocs.yml": "nav:\r\n  - C: 'guide/c.md'\r\n", **PAGES, "docs/guide/a.md": page}
    files["docs/guide/new/c.md"] = "# Part"
    assert repaired(connect, tmp_path / "project", files, "docs/guide/a.md") == (
        '[a](./new/c.md#part) <a href="../new/c/#part">a</a> [a](/guide/new/c) <img src="../../img/x.png">\r\n'
    )
    assert (tmp_path / "project/mkdocs.yml").read_bytes() == b"nav:\r\n  - C: 'guide/new/c.md'\r\n"


@pytest.mark.parametrize("config", ["nav: [", "- a list", "INHERIT: mkdocs.yml", "INHERIT: nope.yml"])
def test_a_faulty_configuration_is_named(connect, tmp_path, config):
    write(tmp_path, {"mkdocs.yml": config, **PAGES})
    with pytest.raises(DataError, match=r"cannot read .*\.yml"):
        connect(offline=True).check([tmp_path / "docs"])


def test_indented_html_is_code_to_its_last_line(check):
    page = """
        Example:

            <html>
                <script src="/a.js"></script>
                <img src="logo.png">
            </html>

        <div markdown>
            <img src="nope.png"> BROKEN
        </div>
    """
    check("", page)


@pytest.mark.parametrize("given", [".", "README.md"])
def test_an_included_readme_is_not_repaired_by_the_rules_of_github(connect, tmp_path, given):
    files = {"mkdocs.yml": "markdown_extensions: [pymdownx.snippets]", "docs/index.md": '--8<-- "README.md"'}
    write(tmp_path, files | {"README.md": "[a](guide.md#g)", "docs/guide.md": "# G"})
    with chdir(tmp_path):
        result = connect(offline=True).check([given], fix=True)
    assert [each.source for each in result.findings] == ["README.md"]
    assert not result.patch


@pytest.mark.parametrize(("folder", "expected"), [("new (v2)", "new (v2)/old.md"), ("a, b", "old.md")])
def test_a_repair_to_nav_is_a_plain_path_or_is_not_made(connect, tmp_path, folder, expected):
    files = {"mkdocs.yml": "nav: [old.md]", f"docs/{folder}/old.md": "# Old"}
    assert repaired(connect, tmp_path / "project", files, "mkdocs.yml") == f"nav: [{expected}]"


def test_nav_names_files_without_percent_encoding(check):
    config = "nav:\n  - two words.md\n  - 100%25.md\n  - two%20words/\n  - two%20words.md  # BROKEN"
    check(config, "", {"docs/100%25.md": ""})


@pytest.mark.parametrize(
    ("script", "verdict"),
    [
        ("open('news.md', 'w').write(text)\nif page == 'guide/b.md': pass", "BROKEN"),
        ("for each in Path('src', 'guide').glob('*'):\n  mkdocs_gen_files.open(Path('api', each), 'w')", "BROKEN"),
        ("Path('news.md').write_text(open(f'guide/{name}.md').read())", "BROKEN"),
        ("Path('docs/guide/news.md').write_text(text)", "BROKEN"),
        ("save('docs/guide/made.md')\nfile.write(text)", "UNKNOWN"),
        ("OUT = DOCS / 'guide'\n(OUT / name).write_text(text)", "UNKNOWN"),
        ("mkdocs_gen_files.open(f'guide/{name}.md', mode='w')", "UNKNOWN"),
        ("File.generated(config, 'guide/{}.md'.format(name))", "UNKNOWN"),
        ("shutil.copytree(source, os.path.join(docs, 'guide'))", "UNKNOWN"),
        ("subprocess.run(['tool', '--out=docs/guide'])", "UNKNOWN"),
    ],
)
def test_a_script_explains_a_file_that_it_names_or_plainly_writes(check, script, verdict):
    check("hooks: [hook.py]", f"[a](made.md) {verdict}\n[a](../nope.md) BROKEN", {"hook.py": script})


def test_zensical_has_the_same_settings_in_toml(connect, tmp_path):
    config = """
        [project]
        nav = [
          { "gone.md" = "index.md" },  # "gone.md"
          { Gone = ['gone.md'] },  # BROKEN
        ]
        [project.markdown_extensions.pymdownx.snippets]
    """
    page = """
        --8<-- "part.txt"

        [a](#part) <img src="../img/x.png"> <img src="../../img/x.png">
        <img src="nope.png"> BROKEN
    """
    check_marked(connect, tmp_path, {"zensical.toml": config, **PAGES, "docs/guide/a.md": page, "part.txt": "# Part"})


def test_an_included_changelog_is_judged_as_part_of_its_page(check):
    others = {"CHANGELOG.md": "[a](b.md)\n[a](nope.md) BROKEN"}
    check("markdown_extensions: [pymdownx.snippets]", '--8<-- "CHANGELOG.md"', others)


def test_zensical_has_default_extensions(connect, tmp_path):
    page = "# A {#own}\n[a](#own) [a](b/)\n[a](#a) BROKEN"
    check_marked(connect, tmp_path, {"zensical.toml": "[project]", "docs/index.md": page, "docs/b.md": ""})


def test_the_configuration_may_be_in_a_hidden_folder(connect, tmp_path):
    config = "docs_dir: ../docs\nmarkdown_extensions: [pymdownx.snippets]\nnav:\n- guide/a.md\n- nope.md # BROKEN"
    page = '--8<-- "part.txt"\n\n[a](#part) [a](../b/)\n[a](nope.md) BROKEN'
    files = {".config/mkdocs.yml": config, **PAGES, "docs/guide/a.md": page, "part.txt": "# Part"}
    assert check_marked(connect, tmp_path, files).generators == ["MkDocs"]


def test_only_the_last_definition_of_a_label_counts(connect, tmp_path):
    page = "[a][x] [a][y]\n\n[x]: first.md\n[X]: b.md\n[y]: b.md\n[y]: last.md"
    write(tmp_path, {"mkdocs.yml": "site_name: S", **PAGES, "docs/guide/a.md": page})
    assert [finding.link for finding in connect().check(tmp_path / "docs").findings] == ["last.md"]


I18N = "plugins: [{i18n: {languages: [{locale: en, default: true}, {locale: fr}]}}]\nsite_url: https://a.test/"


def test_each_language_is_built_apart_from_suffixes(connect, tmp_path):
    english = """
        [a](b.md) [a](/fr/d/) [a](/fr/c/)
        [a](b.fr.md) BROKEN
        [a](b.en.md) BROKEN
        [a](../d/) BROKEN
        [a](/en/b/) BROKEN
    """
    french = "[a](b.fr.md) [a](c.md) [a](d.md)\n[a](c.fr.md) BROKEN"
    others = dict.fromkeys(("docs/b.md", "docs/b.fr.md", "docs/c.md", "docs/d.fr.md"), "")
    check_marked(connect, tmp_path, {"mkdocs.yml": I18N, "docs/a.md": english, "docs/a.fr.md": french, **others})


def test_each_language_is_built_apart_from_folders(connect, tmp_path):
    files = {
        "mkdocs.yml": I18N + "\nnav: [fr/b.md]",
        "docs/en/a.md": "[a](../en/b.md#one)\n[a](../fr/b.md) BROKEN",
        "docs/fr/a.md": "[a](../en/b.md#un)\n[a](../en/b.md#one) BROKEN",
        "docs/en/b.md": "# One",
        "docs/fr/b.md": "# Un",
    }
    check_marked(connect, tmp_path, files)
