import subprocess
import zlib
from textwrap import dedent

import pytest

import squeal
from squeal.apps.check.generators.sphinx.conf import Conf
from squeal.apps.check.generators.sphinx.misspellings import intended_name
from squeal.formats.markup.outline import make_id
from tests.server import Reply

MYST = 'extensions = ["myst_parser"]\nmyst_heading_anchors = 2\n'
INTERSPHINX = """
extensions = ["sphinx.ext.autodoc", "sphinx.ext.intersphinx", "myst_parser"]
intersphinx_mapping = {"python": ("https://python.test/3", None)}
"""
GUIDE = """
    .. _tide-tables:

    Reading the *tables*
    ====================

    .. glossary::

       neap tide
          A small one.

    .. figure:: chart.png
       :name: the-chart
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else dedent(text).encode())


@pytest.fixture
def docs(tmp_path):
    write(tmp_path, {"pyproject.toml": "", "docs/conf.py": "", "docs/guide/a.rst": GUIDE, "docs/guide/chart.png": ""})
    return tmp_path / "docs"


@pytest.fixture
def check(docs, connect):
    def run(files, **options):
        write(docs, {"index.rst": ""} | files)
        return connect(offline=True).check([docs], **options)

    return run


def broken(result):
    return [finding.link for finding in result.failures]


def unknown(result):
    return [finding.link for finding in result.findings if finding.verdict == "unknown"]


def commit(folder):
    identity = ["-c", "user.name=Tester", "-c", "user.email=tester@a.test", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "Save"]):
        subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)


@pytest.mark.parametrize(
    ("form", "good", "bad"),
    [
        (":doc:`{}`", "guide/a", "guide/b"),
        (":doc:`the\nguide <{}>`", "/guide/a", "guide/a.rst"),
        (":doc:`{}`", "../guide/a", "../docs/guide/a"),
        (":doc:`{}`", "/../../guide/a", "../guide/b"),
        (".. toctree::\n\n   {}", "../guide/a.rst", "../docs/guide/a"),
        (".. toctree::\n   :glob:\n\n   {}", "../guide/*", "../docs/guide/*"),
        (":download:`{}`", "../docs/guide/chart.png", "../guide/chart.png"),
        ("(:ref:`{}`).", "Tide-Tables", "tides"),
        ("`{}`:std:ref:", "genindex", "tides"),
        (":numref:`Figure %s <{}>`", "the-chart", "a-chart"),
        (":term:`{}`", "Neap tide", "spring tide"),
        (":download:`it <{}>`", "guide/chart.png", "chart.png"),
        (".. toctree::\n   :maxdepth: 1\n\n   self\n   Words <{}>", "guide/a.rst", "a"),
        (".. toctree::\n   :glob:\n\n   {}", "*/?", "other/*"),
        (".. literalinclude:: {}", "conf.py", "setup.py"),
        (".. include:: {}", "../pyproject.toml", "../NEWS.rst"),
        (".. |chart| image:: {}", "guide/chart.*", "guide/map.*"),
        (".. image:: guide/chart.png\n   :target: {}", "_images/chart.png", "guide/chart.png"),
        (".. csv-table::\n   :file: {}", "conf.py", "rows.csv"),
        ("`a <{}>`_", "guide/a.html#reading-the-tables", "guide/a.html#reading"),
        ("`a <{}>`__", "guide/a/#term-neap-tide", "guide/a.rst"),
        ("a_\n\n.. _a:\n   {}", "search.html", "b.html"),
        ("Low water\n---------\n\n`{}`_", "low water", "high water"),
        ("`Here <index.html>`_ and {}_.", "here", "there"),
        ('.. raw:: html\n\n   <a href="{}">a</a>', "guide/a.html", "a.html"),
        (".. note:: See\n   :doc:`{}`.", "index", "b"),
        ("- Run::\n\n    :doc:`code`\n\n  Then :doc:`{}`.", "index", "b"),
        (".. list-table::\n\n   * - :doc:`{}`", "index", "b"),
        ("+---+-----------+\n| a | :doc:`b   |\n| c | <{}>`  |\n+---+-----------+", "index", "other"),
        ("=  =======\na  :doc:`b\n   <{}>`\n=  =======", "index", "b"),
    ],
)
def test_restructured_text(check, form, good, bad):
    assert check({"index.rst": form.format(good)}).findings == []
    assert broken(check({"index.rst": form.format(bad)})) == [bad]


@pytest.mark.parametrize(
    "text",
    [
        "``:doc:`b``` and ``b_``, :code:`b_`, *b_ c*, snake_case_name, :ref:`!b`",
        "Run::\n\n   :doc:`b`",
        "Run\n\n::\n\n   b_",
        ".. note:: Run::\n\n      b_\n\n   Then stop.",
        ".. code-block:: rst\n\n   :doc:`b`",
        ".. a comment\n   :doc:`b`",
        ">>> b_",
        ".. _unused: b.html",
        ".. include:: <isonum.txt>",
    ],
)
def test_what_is_no_link(check, text):
    assert check({"index.rst": text}).links == 1  # the guide's figure


@pytest.mark.parametrize(
    ("form", "good", "bad"),
    [
        ("[a]({})", "guide/a.rst", "guide/a.md"),
        ("[a]({})", "guide/a", "guide/b"),
        ("[a]({})", "../guide/a", "../guide/b"),
        ("[a]({})", "/guide/chart.png", "chart.png"),
        ("[a]({})", "guide/a.rst#tide-tables", "guide/a.rst#tides"),
        ("[a][b]\n\n[b]: {}", "tide-tables", "tides"),
        ("[]({})", "#tide-tables", "#tides"),
        ("## 1. Ebb\n### 2. Flow\n[a]({})", "#1-ebb", "#2-flow"),
        ("(ebb)=\n# Title\n{{ref}}`a <{}>`", "ebb", "flow"),
        ("<{}>", "project:guide/a.rst", "project:b.md"),
        ("<{}>", "path:conf.py", "path:setup.py"),
        ("![a]({})", "guide/chart.png", "chart.png"),
        ('<img src="{}">', "_images/chart.png", "guide/chart.png"),
        ("```{{toctree}}\n:hidden:\n\n{}\n```", "guide/a", "b"),
        ("```{{toctree}}\n---\nglob: true\n---\n{}\n```", "guide/*", "b/*"),
        ("::::{{tab-set}}\n:::{{note}}\n{{doc}}`{}`\n:::\n::::", "index", "b"),
        ("> - ```{{figure}} {}\n>   :name: x\n>   [](#x)\n>   ```", "guide/chart.png", "b.png"),
        (":::{{glossary}}\nEbb\n    {{term}}`{}`\n:::", "ebb", "flow"),
        ("```{{eval-rst}}\n:doc:`{}`\n```", "index", "b"),
        (":::{{card}}\n:link: {}\n:link-type: doc\n:::", "index", "b"),
        ("```\n[a](c)\n```\n% [a](c)\n\n`` {{doc}}`c` `` {{doc}}`{}`\n\n[unused]: c", "index", "b"),
    ],
)
def test_myst(check, form, good, bad):
    assert check({"conf.py": MYST, "page.md": form.format(good)}).findings == []
    assert broken(check({"page.md": form.format(bad)})) == [bad]


def test_an_included_file_gives_its_labels_and_takes_the_pages_paths(check):
    news = "Skipped :doc:`b`\n\n.. start\n\n.. _news:\n\n:doc:`guide/a`\n:doc:`c`\n\n.. include:: ../NEWS.rst"
    result = check(
        {"../NEWS.rst": news, "index.rst": ".. include:: ../NEWS.rst\n   :start-after: start\n\n:ref:`news`"}
    )
    assert [(each.source.rpartition("/")[2], each.line, each.link) for each in result.failures] == [
        ("NEWS.rst", 8, "c")
    ]


def test_myst_can_keep_an_included_files_paths(check):
    files = {"conf.py": MYST, "../README.md": "[a](docs/guide/a.rst) ![b](docs/guide/chart.png)"}
    assert len(broken(check(files | {"page.md": "```{include} ../README.md\n```"}))) == 2
    assert not check({"page.md": "```{include} ../README.md\n:relative-docs: docs/\n:relative-images:\n```"}).findings


def test_settings(check):
    conf = """
        extensions = ["sphinx.ext.autosectionlabel"]
        autosectionlabel_prefix_document = True
        source_suffix = {".rst": "restructuredtext", ".txt": "restructuredtext"}
        exclude_patterns = ["drafts"]
        html_extra_path, html_static_path = None, None
        html_extra_path = ["extra"]
        html_static_path = ["static"]
        rst_epilog = ".. _home: https://a.test/"
        raise SystemExit("this is never run")
    """
    index = """
        :ref:`guide/a:Reading the tables` :ref:`Reading the tables` :doc:`b` :doc:`drafts/c` home_
        `d <d.pdf>`_ `e <_static/e.pdf>`_ `f <e.pdf>`_
    """
    files = {"b.txt": "", "drafts/c.rst": ":doc:`unread`", "extra/d.pdf": "", "static/e.pdf": ""}
    result = check({"conf.py": conf, "index.rst": index, **files})
    assert broken(result) == ["Reading the tables", "drafts/c", "e.pdf"]


def test_a_page_that_only_some_builds_exclude_is_read(check):
    conf = "exclude_patterns = []\nif fast():\n    exclude_patterns += ['guide']"
    assert check({"conf.py": conf, "index.rst": ":ref:`tide-tables` :doc:`guide/a`"}).findings == []


def test_conf_holds_whatever_a_condition_may_add():
    conf = Conf(b"a = ['x']\nif b():\n  a += ['y']\nelse:\n  a.append('z')\nc = a + d\ne = 'p' + 'q'")
    assert (conf.strings("a"), conf.text("e")) == (["x", "y", "z"], "pq")
    assert (conf.is_computed("a"), conf.is_computed("c")) == (False, True)


def test_an_unreadable_conf_is_named(check):
    with pytest.raises(squeal.DataError, match=r"cannot read .*conf\.py"):
        check({"conf.py": "project = ("})


def test_code_objects_are_counted_as_unknown(check):
    result = check({"index.rst": ":class:`tides.Gauge` :pep:`8`\n\n.. autofunction:: tides.read"})
    assert (unknown(result), broken(result)) == (["tides.Gauge", "8", "tides.read"], [])


def test_intersphinx_explains_only_what_may_be_another_projects(check):
    index = """
        :ref:`tut-venv` :ref:`python:tide-table` :doc:`python:os` :external:doc:`faq` :term:`type`
        :ref:`tide-tabels` :ref:`tide-tables-old` :doc:`library/os` :term:`neap tides`
    """
    result = check(
        {
            "conf.py": INTERSPHINX,
            "index.rst": index,
            "page.md": "[a](#ebb) [](#tut-io) [b](os.path) [c](d.md) [f](indxe)",
        }
    )
    assert broken(result) == ["tide-tabels", "tide-tables-old", "library/os", "neap tides", "#ebb", "d.md", "indxe"]
    assert unknown(result) == [
        "tut-venv",
        "python:tide-table",
        "python:os",
        "faq",
        "type",
        "#tut-io",
        "os.path",
    ]


def test_labels_are_judged_when_intersphinx_needs_a_prefix(check):
    conf = INTERSPHINX + "intersphinx_disabled_reftypes = ['*']"
    assert broken(check({"conf.py": conf, "index.rst": ":ref:`tut-venv` :ref:`python:tut-io`"})) == ["tut-venv"]


def test_a_kept_inventory_decides(check):
    inventory = b"# Sphinx inventory version 2\n#\n#\n#\n" + zlib.compress(b"tide-table std:label -1 a.html#$ A\n")
    files = {"conf.py": INTERSPHINX.replace("None", "'python.inv'"), "python.inv": inventory}
    result = check(files | {"index.rst": ":ref:`tide-table` :ref:`tut-venv`"})
    assert (broken(result), unknown(result)) == (["tut-venv"], [])


def test_a_label_that_git_shows_was_removed_is_broken(check, docs):
    assert not broken(check({"conf.py": INTERSPHINX, "index.rst": ":ref:`surges`", "b.rst": ".. _surges:\n\nText"}))
    commit(docs.parent)
    assert broken(check({"index.rst": ":ref:`surges`", "b.rst": "Text"})) == ["surges"]
    commit(docs.parent)
    assert broken(check({"index.rst": ":ref:`surges` :ref:`tut-venv`"})) == ["surges"]


def test_docstrings_supply_only_the_labels_that_they_hold(check):
    files = {"conf.py": "extensions = ['sphinx.ext.autodoc']", "../tides.py": '"""\n.. _gauges:\n"""'}
    result = check(files | {"index.rst": ":ref:`gauges` :ref:`buoys`\n\n.. automodule:: tides"})
    assert (broken(result), unknown(result)) == (["buoys"], ["gauges", "tides"])


def test_an_extension_explains_a_label_only_if_it_adds_content(check):
    assert broken(check({"conf.py": "extensions = ['buoys']", "index.rst": ":ref:`north`"})) == ["north"]
    result = check({"index.rst": ":ref:`north` :doc:`south`\n\n.. buoy-list::"})
    assert broken(result) == ["south"]
    assert result.findings[0].reason == "the extension buoys may define that label"


def test_pages_that_the_build_writes_are_unknown(check, docs):
    write(docs, {".gitignore": "news.rst"})
    commit(docs.parent)
    conf = "extensions = ['autoapi.extension']\nPath('table.rst').write_text('')"
    index = ":doc:`autoapi/index` :doc:`api/a` :doc:`table` :doc:`news` :doc:`b`\n\n.. autosummary::\n   :toctree: api"
    result = check({"conf.py": conf, "index.rst": index})
    assert (broken(result), unknown(result)) == (["b"], ["autoapi/index", "api/a", "table", "news"])


def test_references_follow_a_page_that_git_shows_was_renamed(check, docs):
    index = ":doc:`guide/a` :doc:`A </guide/a>` `A <guide/a.html#the-chart>`_\n\n.. toctree::\n\n   guide/a.rst\n"
    page = "[a](guide/a.rst#the-chart) [b](guide/a) <project:guide/a.rst> {doc}`guide/a`\n"
    write(docs, {"conf.py": MYST, "index.rst": index, "page.md": page})
    commit(docs.parent)
    (docs / "guide/a.rst").rename(docs / "guide/tables.rst")
    commit(docs.parent)
    assert not check({"index.rst": index}, fix=True, write=True).failures
    assert (docs / "index.rst").read_text() == index.replace("guide/a", "guide/tables")
    assert (docs / "page.md").read_text() == page.replace("guide/a", "guide/tables")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_repair_keeps_the_style_of_each_link(check, docs, newline):
    index = ".. image:: chart.png\n\n:download:`é <chart.png>` :download:`/chart.png`\n".replace("\n", newline)
    page = "- :::{note}\n  [a](path:chart.png) ![b](./chart.png)\n  :::\n".replace("\n", newline)
    check({"conf.py": MYST, "index.rst": index.encode(), "page.md": page.encode()}, fix=True, write=True)
    assert (docs / "index.rst").read_bytes().decode() == index.replace("chart", "guide/chart")
    assert (docs / "page.md").read_bytes().decode() == page.replace("chart", "guide/chart")


@pytest.mark.parametrize(
    ("name", "near"),
    [
        ("tide-tabels", "tide-tables"),
        ("loggign", "logging"),
        ("logging-config", None),
        ("news-3.2", None),
        ("apx", None),
    ],
)
def test_near_misses(name, near):
    assert intended_name(name, ["tide-tables", "logging", "news-3.1", "api"]) == near


def test_ids_are_those_of_docutils():
    assert [make_id(title) for title in ("1. Café & co_op?", "Straße")] == ["cafe-co-op", "strasze"]


def inventory(*entries):
    table = "".join(f"{entry} -1 a.html#$ -\n" for entry in entries)
    return b"# Sphinx inventory version 2\n# Project: P\n# Version: 1\n# zlib\n" + zlib.compress(table.encode())


PYTHON, NUMPY = "http://python.test/3/objects.inv", "http://numpy.test/names.inv"
TWO_PROJECTS = f"""
extensions = ["sphinx.ext.intersphinx", "myst_parser"]
intersphinx_mapping = {{"python": ("http://python.test/3/", None), "numpy": ("http://numpy.test", (None, "{NUMPY}"))}}
"""


@pytest.fixture
def online(docs, server, web):
    python = inventory("tut-venv std:label", "tide-table std:label", "Duck typing std:term", "library/os std:doc")
    server.pages |= {PYTHON: Reply(python), NUMPY: Reply(inventory("ufuncs std:label", "ndarray py:class"))}

    def run(index, files=None, **options):
        write(docs, {"conf.py": TWO_PROJECTS, "index.rst": index} | (files or {}))
        return web.check([docs], **options)

    return run


@pytest.mark.parametrize(
    ("form", "good", "bad"),
    [
        (":ref:`{}`", "Tut-Venv", "surges"),
        (":ref:`{}`", "ufuncs", "ndarray"),
        (":ref:`{}`", "tide-table", "tide-tabels"),
        (":ref:`{}`", "numpy:ufuncs", "python:ufuncs"),
        (":term:`{}`", "duck typing", "tut-venv"),
        (":doc:`{}`", "python:library/os", "python:os"),
        (":doc:`{}`", "guide/a", "library/os"),
        (":external:doc:`{}`", "library/os", "guide/a"),
        (":external+numpy:std:ref:`{}`", "ufuncs", "tut-venv"),
    ],
)
def test_fetched_inventories_decide(online, form, good, bad):
    assert online(form.format(good)).findings == []
    assert broken(online(form.format(bad))) == [bad]


def test_myst_finds_a_name_of_any_type_in_an_inventory(online):
    result = online("", {"page.md": "[a](ndarray) [b](ufuncs) [c](surges)"})
    assert (broken(result), unknown(result)) == (["surges"], [])


def test_a_dotted_name_in_myst_must_be_in_an_inventory(online, server):
    server.pages[PYTHON] = Reply(inventory("os.walk py:function"))
    result = online("", {"page.md": "[a](os.walk) [b](os.wlak)"})
    assert (broken(result), unknown(result)) == (["os.wlak"], ["os.walk"])


def test_an_inventory_is_fetched_once_and_only_if_it_is_needed(online, server, check):
    online(":ref:`tide-tables` :doc:`b` :class:`dict`")
    check({"index.rst": ":ref:`tut-venv`"})
    assert server.requested == []
    online(":ref:`tut-venv` :term:`python:duck typing`", fix=True)
    assert server.requested == [PYTHON]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(status=404), "cannot be fetched (HTTP 404"),
        (Reply("<h1>Welcome</h1>"), "not a Sphinx inventory"),
        (Reply(inventory("tut-venv std:label")[:-9]), "cut short"),
    ],
)
def test_what_an_unread_inventory_may_explain_is_unknown(online, server, reply, cause):
    server.pages[PYTHON] = reply
    result = online(":ref:`surges` :doc:`python:os` :ref:`ufuncs` :ref:`numpy:surges`")
    assert (unknown(result), broken(result)) == (["surges", "python:os"], ["numpy:surges"])
    assert "in python" in result.findings[0].reason
    assert cause in result.findings[0].reason


@pytest.mark.parametrize(
    "more",
    [
        "intersphinx_mapping.update(others())",
        "intersphinx_mapping['scipy'] = (f'http://scipy.test/{version}', None)",
        "intersphinx_mapping['scipy'] = ('ftp://scipy.test/', None)",
        "intersphinx_mapping['scipy'] = ('http://[scipy', None)",
        "def setup(app):\n    app.config.intersphinx_mapping.update(others())",
    ],
)
def test_a_project_without_a_usable_address_may_have_any_label(online, more):
    result = online(":ref:`surges` :ref:`tut-venv`", {"conf.py": TWO_PROJECTS + more})
    assert (unknown(result), broken(result)) == (["surges"], [])


def test_an_ignored_inventory_is_not_fetched(online, server):
    assert unknown(online(":ref:`python:surges`", ignore=["python.test"])) == ["python:surges"]
    assert server.requested == []


def test_a_private_host_in_conf_is_the_users_own(docs, server, connect):
    server.pages["/objects.inv"] = Reply(inventory("tut-venv std:label"))
    conf = INTERSPHINX.replace("https://python.test/3", server.url)
    write(docs, {"conf.py": conf, "index.rst": ":ref:`tut-venv` :ref:`surges`"})
    result = connect(proxy=None).check([docs])
    assert (broken(result), unknown(result)) == (["surges"], [])


@pytest.mark.parametrize(
    ("labels", "files"),
    [
        (["buoy-north"], {}),  # the extension writes the first word
        (["north-light"], {}),  # or the last
        (["harbour_--depth"], {}),  # a directive's argument
        (["wreck-east", "wreck-west"], {}),
        (["east-wreck", "west-wreck"], {}),
        (["e101", "e102"], {}),
        (["outer-mark"], {"../marks.yaml": "- name: Outer Mark"}),
        (["outer-mark"], {"b.rst": ".. buoy-list::\n\n   outer_mark"}),
    ],
)
def test_a_readable_extension_explains_only_labels_that_leave_a_trace(check, labels, files):
    extension = 'lines = [f".. _{name}:", f".. _buoy-{name}:", name + "-light"]'
    index = " ".join(f":ref:`{label}`" for label in [*labels, "storm-surges"]) + "\n\n.. buoy-list:: harbour"
    result = check({"conf.py": "extensions = ['buoys']", "../buoys.py": extension, "index.rst": index} | files)
    assert (unknown(result), broken(result)) == (labels, ["storm-surges"])
    assert not broken(check({"conf.py": "extensions = ['buoys', 'installed_elsewhere']", "index.rst": index}))


def test_an_absent_folder_to_copy_fails_only_the_links_that_need_it(check):
    conf = "html_static_path = ['static']\nhtml_extra_path = [\n    'guide/chart.png',\n    'extra',\n]"
    result = check({"conf.py": conf})
    assert [(each.source.rpartition("/")[2], each.line, each.link) for each in result.findings] == [
        ("conf.py", 4, "extra"),
        ("conf.py", 1, "static"),
    ]
    assert "html_extra_path" in result.findings[0].reason
    assert broken(result) == []
    assert broken(check({"index.rst": "`a <_static/a.pdf>`_"}, fix=True)) == ["_static/a.pdf"]
    assert check({"static/a.pdf": "", "extra/b.pdf": ""}).findings == []


def test_phrases_that_end_alike_are_not_taken_for_an_extensions_labels(check):
    files = {"conf.py": "extensions = ['buoys']", "../buoys.py": 'line = f".. _{name}:"'}
    result = check(files | {"index.rst": ":ref:`tide files` :ref:`chart files`\n\n.. buoy-list::"})
    assert broken(result) == ["tide files", "chart files"]


@pytest.mark.parametrize(
    ("code", "may_set_anything"),
    [
        ("if 'html_context' not in globals(): html_context = {}", False),
        ("old = globals().get('a') or globals()['b']", False),
        ("globals().update(settings)", True),
        ("globals()[name] = 1", True),
        ("configure(globals())", True),
        ("from shared import *", True),
    ],
)
def test_only_code_that_may_set_a_prolog_excuses_a_label(check, code, may_set_anything):
    result = check({"conf.py": code, "index.rst": ":ref:`neaps`"})
    assert (unknown(result) if may_set_anything else broken(result)) == ["neaps"]
