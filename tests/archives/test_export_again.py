"""Exporting to a place that holds earlier exports and the user's own files."""

import os
import time
from contextlib import suppress
from pathlib import Path

import pytest

import squeal
from squeal.apps.export.folder_plan import Folder, plan_update
from squeal.formats.page_files import Stamp
from squeal.language.listener import Listener
from tests.archives.test_export_pages import A, files_in, front_matter, linking, links_in, page
from tests.archives.test_export_pages import site as site
from tests.server import Reply, redirect


def test_exporting_again_updates_and_removes_only_its_own_files(cli, site):
    cli("export", "out")
    Path("out/guide/copy.md").write_bytes(Path("out/guide/tides.md").read_bytes())
    Path("out/eels.md").write_text(edited := Path("out/eels.md").read_text() + "My note")
    del site[f"{A}guide/tides.html"]
    site.update({A: linking("guide/tides.html", "eels"), f"{A}eels": page("Congers")})
    cli("crawl", A, "--max-age", "0")
    said = cli("export", "out")[2]
    files = files_in("out")
    assert set(files) == {"index.md", "eels.md", "guide/copy.md"} and files["eels.md"] == edited
    assert links_in(files["index.md"]) == [f"{A}guide/tides.html", "eels.md"]
    assert "(eels.md) not updated" in said and "(guide/tides.md) removed" in said


def test_an_unchanged_page_is_not_written_again(cli, site):
    cli("export", "out")
    before = Path("out/eels.md").stat().st_ino
    cli("crawl", A, "--max-age", "0")
    cli("export", "out")
    assert Path("out/eels.md").stat().st_ino == before


def test_another_selection_a_failure_or_an_empty_answer_removes_nothing(cli, site):
    query = ("--query", f"VALUES ('{A}'), ('{A}eels')")
    cli("export", "out", *query)
    before = files_in("out")
    site.update({"http://b.test/": page("Other"), f"{A}eels": Reply(status=403)})
    cli("export", "out", "--query", "SELECT 'b.test' AS url")
    assert "was not written" in cli("export", "out", "--site", "c.test")[2]
    assert "403" in cli("export", "out", *query, "--max-age", "0")[2]
    after = files_in("out")
    assert len(after) == 3 and after["eels.md"] == before["eels.md"] and "# Home" in after["index.md"]


def test_the_users_files_and_symbolic_links_are_left_alone(cli, site):
    for folder in ("out", "elsewhere"):
        Path(folder).mkdir()
    Path("out/INDEX.md").write_text("Mine")
    Path("out/guide").symlink_to("../elsewhere")
    Path("out/eels.md").symlink_to("../elsewhere/eels.md")
    assert cli("export", "out")[0] == cli("export", "out")[0] == 0
    files = files_in("out")
    assert files.pop("INDEX.md") == "Mine" and len(files) == 3 and not files_in("elsewhere")
    assert cli("check", "--offline", *(f"out/{name}" for name in files))[0] == 0
    assert "not an earlier export" in cli("export", "out/INDEX.md")[2]
    assert Path("out/INDEX.md").read_text() == "Mine"


@pytest.mark.parametrize(
    ("stamp", "gone", "removed", "stale"),
    [
        (Stamp(f"{A}b", "same", True), [f"{A}b"], ["b.md"], []),
        (Stamp(f"{A}b", "same", True), [], [], ["b.md"]),
        (Stamp(f"{A}b", "same", False), [f"{A}b"], [], ["b.md"]),
        (Stamp(f"{A}b", "other", True), [f"{A}b"], [], []),
        (None, [f"{A}b"], [], []),
    ],
)
def test_only_an_unedited_file_of_a_page_that_is_gone_is_removed(stamp, gone, removed, stale):
    plan = plan_update(Folder({"b.md": stamp}), [f"{A}b.html"], digest="same", gone=gone)
    assert plan.names[f"{A}b.html"] != "b.md" and (plan.removed, plan.stale) == (removed, stale)


@pytest.mark.parametrize("reply", [Reply(status=403), Reply(status=404), page("Please sign in")])
def test_a_list_that_fails_removes_none_of_its_pages(cli, site, reply):
    site[f"{A}list"] = linking("guide/tides.html")
    query = f"SELECT '{A}eels' UNION SELECT dest_url FROM link WHERE source_url = '{A}list'"
    cli("export", "out", "--query", query)
    before = files_in("out")
    site[f"{A}list"] = reply
    assert "(guide/tides.md) kept" in cli("export", "out", "--query", query, "--max-age", "0")[2]
    assert files_in("out") == before


def test_another_store_removes_nothing(cli, site):
    cli("export", "out")
    before = files_in("out")
    del site[f"{A}eels"]
    site["http://b.test/"] = page("Other")
    cli("query", f"SELECT title FROM page WHERE url IN ('b.test', '{A}eels')", "--db", "two.db")
    assert "kept from an earlier export" in cli("export", "out", "--db", "two.db")[2]
    assert before.items() < files_in("out").items()


def test_a_page_that_now_redirects_elsewhere_keeps_its_file(cli, site):
    cli("export", "out")
    before = files_in("out")["eels.md"]
    site[f"{A}eels"] = redirect(A)
    cli("crawl", A, "--max-age", "0")
    assert "(eels.md) kept" in cli("export", "out")[2] and files_in("out")["eels.md"] == before


def test_a_page_that_changes_its_spelling_keeps_its_file(cli, site):
    cli("export", "out")
    site.update({f"{A}eels": redirect(f"{A}eels/"), f"{A}eels/": page("Congers")})
    cli("crawl", A, "--max-age", "0")
    assert "note" not in cli("export", "out")[2]
    assert len(files := files_in("out")) == 3 and front_matter(files["eels.md"])["url"] == f"{A}eels/"


@pytest.mark.parametrize(("options", "folder"), [((), ""), (("--site", "a.test"), "d/")])
def test_a_new_page_renames_no_file(cli, server, options, folder):
    server.pages.update({f"{A}d/p": page("P"), f"{A}d/q": page("Q"), f"{A}z": linking("d/q")})
    cli("query", f"SELECT title FROM page WHERE url IN ('{A}d/p', '{A}d/q')")
    cli("export", "out", *options)
    with Path(f"out/{folder}q.md").open("a") as file:
        file.write("My note")
    before = files_in("out")
    cli("query", f"SELECT title FROM page WHERE url = '{A}z'")
    assert f"({folder}q.md) not updated" in cli("export", "out", *options)[2]
    after = files_in("out")
    assert links_in(after.pop("z.md")) == [f"{folder}q.md"] and after == before


def test_a_file_that_was_moved_is_the_users_and_the_page_is_written_again(cli, site):
    cli("export", "out")
    before = files_in("out")
    Path("out/eels.md").rename("out/mine.md")
    assert "note" not in cli("export", "out")[2]
    assert files_in("out") == before | {"mine.md": before["eels.md"]}


def test_an_outage_does_not_change_when_a_page_was_fetched(cli, site):
    cli("export", "out")
    before, eels = files_in("out"), site[f"{A}eels"]
    time.sleep(1)  # the time is written to the second
    for reply in (Reply(status=403), eels):
        site[f"{A}eels"] = reply
        cli("crawl", A, "--max-age", "0")
    cli("export", "out")
    assert files_in("out") == before


@pytest.mark.parametrize("name", ["out.md", "out.jsonl"])
@pytest.mark.parametrize("mine", [b'{"mine": 1}\n', b"[]\n", b"\xff My note"])
@pytest.mark.parametrize("is_added", [False, True])
def test_a_file_with_anything_of_the_users_is_not_replaced(site, web, name, mine, is_added):
    if is_added:
        web.export(name)
    with Path(name).open("ab") as file:
        file.write(mine)
    with pytest.raises(squeal.Error, match="not an earlier export, or it has been edited"):
        web.export(name)
    assert Path(name).read_bytes().endswith(mine)


@pytest.mark.parametrize("name", ["out.md", "out.jsonl"])
def test_an_earlier_export_is_replaced_whatever_its_line_ends(site, web, name):
    web.export(name)
    Path(name).write_bytes(Path(name).read_bytes().replace(b"\n", b"\r\n"))
    web.export(name, site=f"{A}eels")
    assert "Tides" not in Path(name).read_text()


@pytest.mark.parametrize(
    ("path", "saved", "step"),
    [("out", "out/eels.md", "writing"), ("out.md", "out.md", "writing"), ("out.jsonl", "out.jsonl", "reading")],
)
def test_a_file_that_is_saved_during_the_export_is_kept(site, web, path, saved, step):
    class Saving(Listener):
        def status(self, text):
            if text == f"{step} 1 of 3 pages":
                Path(saved).write_text("My note")

    web.export(path)
    with suppress(squeal.ProgrammingError):
        web.export(path, listener=Saving())
    assert Path(saved).read_text() == "My note"


def test_folders_that_can_hold_no_page_are_not_read(site, web, monkeypatch):
    web.export("out")
    Path("out/photos/2020").mkdir(parents=True)
    read, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: read.append(str(path)) or scandir(path))
    web.export("out")
    assert "out/guide" in read and "out/photos" not in read
