import codecs
import csv
import shutil
import subprocess
from pathlib import Path

import pytest

from squeal.errors import DataError
from tests.rot.trees import write
from tests.server import Reply, redirect

A = "http://a.test"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def found(result):
    return [finding[:4] for finding in result.findings]


def test_local_links(web, server):
    write(
        {
            "d/a.md": "[1](b%20c.html#x) [2](sub/#Top-Tips) [3](/b%20c.html?q)\n[4](no.md) [5](#no)\r\n[6](no.md)\n"
            f"[7](http://a:b/) [8](mailto:a@a.test) [9](%00) [10]({'x' * 300})",
            "d/b c.html": "<base href=sub/><p id=x><img src=README.md>\n<img src=a.md>",
            "d/sub/README.md": "# Top tips",
            "d/node_modules/x.md": "[x](no)",
            "d/.cache/x.md": "[x](no)",
        }
    )
    assert found(web.check("d", root="d")) == [
        ("d/a.md", 2, "no.md", "missing_file"),
        ("d/a.md", 2, "#no", "missing_fragment"),
        ("d/a.md", 3, "no.md", "missing_file"),
        ("d/a.md", 4, "http://a:b/", "malformed"),
        ("d/a.md", 4, "%00", "missing_file"),
        ("d/a.md", 4, "x" * 300, "missing_file"),
        ("d/b c.html", 2, "a.md", "missing_file"),
    ]
    assert found(web.check("d/a.md"))[0] == ("d/a.md", 1, "/b%20c.html?q", "unknown")
    assert server.log == []


@pytest.mark.parametrize(
    ("reply", "verdict", "usual", "strict"),
    [
        (Reply(status=404), "gone", 1, 1),
        (Reply(status=403), "blocked", 0, 0),
        (Reply(status=500), "unknown", 0, 1),
        (redirect("/new", 301), "moved", 0, 0),
    ],
)
def test_only_broken_links_fail(cli, server, reply, verdict, usual, strict):
    server.pages |= {f"{A}/x": reply, f"{A}/new": "<title>New</title>"}
    write({"a.txt": f"{A}/x"})
    status, out, err = cli("check", "a.txt")
    assert (status, next(csv.DictReader(out.splitlines()))["verdict"]) == (usual, verdict)
    assert err.startswith("1 link in 1 file")
    assert cli("check", "a.txt", "--strict")[0] == strict


def test_it_revalidates_has_no_budget_and_offline_leaves_the_web_alone(connect, server):
    server.pages[f"{A}/x"] = ["<p id='a%3Ab'><p id=menü>", Reply(status=404)]
    fragments = ["a%3Ab", "men%C3%BC", "top", ":~:text=soup", "gone"]
    write({"a.txt": "\n".join(f"{A}/x#{fragment}" for fragment in fragments)})
    web = connect(max_fetches=0)
    assert found(web.check("a.txt")) == [("a.txt", 5, f"{A}/x#gone", "missing_fragment")]
    assert server.requested.count(f"{A}/x") == 1
    assert len(web.check("a.txt").failures) == 5
    offline = connect(offline=True).check("a.txt")
    assert (offline.findings, offline.skipped) == ([], 5)


def test_a_private_host_in_a_file_is_the_users_own(connect, server):
    write({"a.txt": f"{server.url}/x"})
    assert connect(proxy=None).check("a.txt").findings[0].verdict == "gone"


def test_a_site_is_crawled_under_its_folder(web, server):
    server.pages |= {
        f"{A}/d/": "<a rel=nofollow href=two>2</a> <a href=/out>out</a> <a href=http://b.test/>b</a>",
        f"{A}/d/two": "<a href=./#no>1</a>\n<img src=no.png> <a href=skip>s</a>",
        f"{A}/out": "<a href=never>n</a>",
        "http://b.test/": "<a href=never>n</a>",
    }
    result = web.check(f"{A}/d/", ignore="skip")
    assert found(result) == [
        (f"{A}/d/two", 1, f"{A}/d/#no", "missing_fragment"),
        (f"{A}/d/two", 2, f"{A}/d/no.png", "gone"),
    ]
    assert result.pages == 2
    assert not [url for url in server.requested if url.endswith(("never", "skip"))]
    assert server.requested.count(f"{A}/d/two") == 1
    with pytest.raises(DataError, match="cannot check"):
        web.check(f"{A}/nowhere/")


def test_a_baseline_survives_moved_lines_and_partial_updates(cli):
    write({"a.md": "[x](old)", "b.md": "[x](old)"})
    assert cli("check", ".", "--baseline", "known.json")[0] == 2
    assert cli("check", ".", "--baseline", "known.json", "--update-baseline")[0] == 0
    assert cli("check", "a.md", "--baseline", "known.json", "--update-baseline")[0] == 0
    write({"a.md": "\n\n[x](old) [y](new)"})
    status, out, _ = cli("check", ".", "--baseline", "known.json", "--format", "github")
    assert (status, out) == (1, "::error file=a.md,line=3,title=missing_file::new (no such file)\n")


@pytest.mark.parametrize("tool", [["git", "apply"], ["patch", "-p1", "--binary"]], ids=["git", "patch"])
def test_from_check_to_an_applied_patch(cli, server, tool):
    if not shutil.which(tool[0]):
        pytest.skip(f"needs {tool[0]}")
    server.pages |= {f"{A}/old": redirect("/new", 301), f"{A}/new": "<p id=a>"}
    write({"my notes.md": f"[a]({A}/old#a)\r\n`{A}/old`\r\n![i](Logo.png)", "img/logo.png": ""})
    status, patch, _ = cli("check", ".", "--fix")
    assert status == 1
    subprocess.run(tool, input=patch.encode(), check=True)
    assert Path("my notes.md").read_bytes() == f"[a]({A}/new#a)\r\n`{A}/old`\r\n![i](img/logo.png)".encode()
    assert cli("check", ".")[:2] == (0, "source,line,link,verdict,reason\n")


@pytest.mark.parametrize(
    ("mark", "codec"), [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_BE, "utf-16-be"), (b"", "cp1252")]
)
def test_writing_changes_only_the_url(web, mark, codec):
    text = "<p>Café crème\r\n<a href='{}#top'>déjà</a>\r"
    write({"real.html": mark + text.format("B.html").encode(codec), "b.html": ""})
    Path("real.html").chmod(0o640)
    Path("link.html").symlink_to("real.html")
    assert not web.check("link.html", fix=True, write=True).failures
    assert Path("real.html").read_bytes() == mark + text.format("b.html").encode(codec)
    assert Path("link.html").is_symlink()
    assert Path("real.html").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("codec", ["utf-32", "utf-32-be", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("name", ["wide.md", "wide.html", "wide.txt"])
def test_a_file_that_cannot_be_read_is_never_passed_in_silence(cli, name, codec):
    write({name: f'# Café\n<a href="{A}/gone">a</a>'.encode(codec), "good.md": "[a](good.md)"})
    status, _, err = cli("check", name)
    assert (status, f"{name}: its links cannot be read" in err) == (2, True)
    status, _, err = cli("check", ".")
    assert (status, f"{name}: its links cannot be read" in err, "1 link in 1 file" in err) == (3, True, True)


def test_a_fragment_of_a_file_that_cannot_be_read_is_unknown(web):
    write({"wide.md": "# Tides".encode("utf-32"), "a.md": "[a](wide.md#tides)"})
    assert found(web.check("a.md")) == [("a.md", 1, "wide.md#tides", "unknown")]


def test_a_stray_nul_and_the_attribute_files_of_macos_do_no_harm(cli):
    write({"a.md": "[a](a.md)\0", "._a.md": b"\0\5\x16\7\0\2\0\0Mac OS X"})
    status, _, err = cli("check", ".")
    assert (status, "1 link in 1 file" in err) == (0, True)


def test_a_doubtful_repair_is_not_made(web):
    write({"a.md": "[x](x.png) [y](y.png)", "1/x.png": "", "2/x.png": "", "1/y.png": ""})
    assert [finding.new_link for finding in web.check(".", fix=True).findings] == [None, "1/y.png"]
    assert web.check(".", fix=True, min_confidence=0.95).patch == b""


def test_a_file_that_changed_meanwhile_is_left_alone(web, server):
    def edit(_):
        write({"a.txt": "edited"})
        return "<title>New</title>"

    server.pages |= {f"{A}/old": redirect("/new", 301), f"{A}/new": edit}
    write({"a.txt": f"{A}/old"})
    with pytest.raises(DataError, match="changed while"):
        web.check("a.txt", fix=True, write=True)
    assert Path("a.txt").read_text() == "edited"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["README.md"], "no such file"),
        ([".", "--write"], "needs --fix"),
        ([".", "--ignore", "*.png"], "not a regular expression"),
        ([".", "--update-baseline"], "needs --baseline"),
        ([".", "--fix", "--min-confidence", "90"], "between 0 and 1"),
    ],
)
def test_bad_usage(cli, arguments, cause):
    status, _, err = cli("check", *arguments)
    assert status == 2
    assert cause in err


def test_a_page_that_moved_without_a_redirect_is_found(cli, server):
    survey = "<title>Kelp survey</title><p>Divers measure the kelp forest along fixed lines each summer."
    server.pages[f"{A}/kelp-survey.html"] = survey
    write({"a.md": f"[Kelp survey]({A}/kelp-survey.html)"})
    assert cli("check", "a.md")[0] == 0
    server.pages = {
        f"{A}/": "<title>Lab</title><a href=reports/kelp-survey.html>Kelp survey</a>",
        f"{A}/reports/kelp-survey.html": survey,
        "http://b.test/": f"<a href={A}/kelp-survey.html>Kelp survey</a>",
    }
    assert cli("check", "a.md", "--fix", "--write")[0] == 0
    assert Path("a.md").read_text() == f"[Kelp survey]({A}/reports/kelp-survey.html)"
    (row,) = csv.DictReader(cli("check", "http://b.test/", "--fix")[1].splitlines())
    assert row["new_link"] == f"{A}/reports/kelp-survey.html"


def test_the_demo_ends_with_a_repair(cli):
    out = cli("demo")[1]
    assert "+- [Kelp survey](http://marinelab.test/reports/kelp-survey.html)" in out
    assert "After the patch: 0 broken links" in out
