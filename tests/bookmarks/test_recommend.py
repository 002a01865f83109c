import csv
import io
import json
from urllib.parse import parse_qs, urlsplit

import pytest

import squeal
from squeal.apps.recommend.choosing import adaptive_threshold
from squeal.apps.recommend.interests import interests
from squeal.store.bookmarks import RECOMMENDED, Bookmark
from tests.bookmarks.feeder import WORDS, keep, link_list, names, page, publish, subject_pages, url
from tests.models import write_model
from tests.server import Reply, redirect

HALF_SEA = "<title>mixed</title><p>otter kelp tide urchin reef whale"


class TestInterests:
    @staticmethod
    def of(*bookmarks):
        numbered = [Bookmark(url(f"p{n}"), **fields) for n, fields in enumerate(bookmarks)]
        return {one.name: [int(address[8]) for address in one.urls] for one in interests(numbered)}

    def test_top_level_folders_below_the_containers(self):
        assert self.of(
            {"folder": ("Bookmarks bar", "Birds", "Owls")},
            {"folder": ("Other Bookmarks", "Birds"), "added_at": 5},
            {"folder": ("Kirjanmerkkipalkki", "Mobile"), "flags": ("toolbar",)},
            {"folder": ("Bookmarks bar",)},
            {"folder": ("Bookmarks bar", RECOMMENDED, "Birds")},
        ) == {"Birds": [1, 0], "Mobile": [2], "Unfiled": [3]}

    def test_tags_stand_in_for_folders(self):
        tagged = [{"tags": tags} for tags in [("owls", "maps"), ("owls",), ("maps", "once"), ("rare",), ()]]
        assert self.of(*tagged) == {"owls": [0, 1], "maps": [0, 2], "Unfiled": [3, 4]}

    def test_only_web_pages_count(self):
        assert interests([Bookmark("javascript:go()", folder=("Tools",))]) == []


class TestFiltering:
    def test_each_folder_gets_its_own_subject_and_nothing_twice(self, server, web):
        publish(server, web, subject_pages(7))
        keep(web, {"Sea": "sea0 sea1", "Sky/Comets": "sky0 sky1"})
        first, second, third = (web.recommend(limit=3) for _ in range(3))
        assert [(one.folder, one.title[:3], one.method, one.cycle) for one in first] == [
            *[("Sea", "sea", "content", 1)] * 3,
            *[("Sky", "sky", "content", 1)] * 3,
        ]
        assert sorted(names(first + second)) == [f"{subject}{n}" for subject in ("sea", "sky") for n in range(2, 7)]
        assert third == []
        assert set(first[0].reason.removeprefix("shares the words ").split(", ")) <= set(WORDS["sea"].split())
        assert web.recommendations() == first + second

    def test_what_a_folder_has_no_room_for_waits_for_its_next_cycle(self, server, web):
        publish(server, web, subject_pages(8) | {"mixed": HALF_SEA})
        keep(web, {"Sea": "sea0 sea1", "Odds": "mixed"})
        for _ in range(3):
            found = web.recommend("content", limit=2)
            assert [one.folder for one in found if one.title.startswith("sea")] == ["Sea"] * 2

    def test_pages_that_were_passed_over_do_not_send_their_subject_to_another_folder(self, server, web):
        publish(server, web, subject_pages(22) | {"mixed": HALF_SEA})
        keep(web, {"Sea": "sea0 sea1", "Odds": "mixed"})
        web.rate_recommendation(web.recommend("content")[0].url, "read")
        assert [one.folder for one in web.recommend("content") if one.title.startswith("sea")] == ["Sea"] * 10

    @pytest.mark.parametrize(("language", "expected"), [("en", ["lutra", "comet"]), ("cs", ["comet", "lutra"])])
    def test_a_model_reorders_what_it_can_read(self, server, connect, tmp_path, language, expected):
        web = connect(model=str(write_model(tmp_path / "model", "otter lutra", "comet", only_english=True)))
        pages = {"comet": "<p>guide book comet", "lutra": "<p>guide book book lutra"}
        publish(server, web, pages | {"otter": f"<html lang={language}><p>guide book otter", "bread": "<p>bread"})
        keep(web, {"Sea": "otter"})
        assert names(web.recommend("content")) == expected

    def test_a_flat_file_gets_all_its_subjects(self, server, web):
        publish(server, web, subject_pages(5))
        keep(web, {"": "sea0 sea1 sea2 sky0"})
        assert sorted(names(web.recommend())) == ["sea3", "sea4", "sky1", "sky2", "sky3", "sky4"]

    def test_no_spelling_or_copy_of_a_known_page(self, server, web):
        pages = subject_pages(4) | {"old": redirect(url("sea1")), "mirror": page("sea0"), "twin": page("sea3")}
        pages["sea9"] = '<meta name="robots" content="noindex">' + page("sea9")
        publish(server, web, pages)
        keep(web, {"Sea": "sea0 old http://www.sea2.test/index.html?utm_source=mail"})
        assert [one.title for one in web.recommend() + web.recommend()] == ["sea3"]

    def test_an_index_page_is_found_by_its_links(self, server, web):
        pages = {"sea0": page("sea0", "a", "b"), "index": link_list("a", "b", "sea0"), "other": link_list("c", "d")}
        publish(server, web, subject_pages(2) | pages | {"hosts": link_list("http://a.test/1", "http://b.test/1")})
        keep(web, {"Sea": "sea0"})
        assert [(one.url, one.reason) for one in web.recommend(method="links")] == [
            (url("index"), "links to your http://sea0.test/; shares links to http://a.test/, http://b.test/"),
            (url("hosts"), "shares links to pages on a.test, b.test"),
        ]

    def test_a_menu_is_no_likeness(self, server, web):
        menu = link_list("http://site.test/terms", "http://site.test/jobs")
        publish(server, web, {f"http://site.test/{n}": page(f"sea{n}") + menu for n in range(6)})
        keep(web, {"Sea": "http://site.test/0"})
        assert web.recommend(method="links") == []

    def test_owners_are_apart(self, server, web):
        publish(server, web, subject_pages(2))
        keep(web, {"Sea": "sea0"})
        keep(web, {"Water": "sea0"}, owner="ann")
        assert names(web.recommend()) == names(web.recommend(owner="ann")) == ["sea1"]
        sql = "SELECT owner, folder, method, cycle, feedback FROM recommendation WHERE url = 'SEA1.test' ORDER BY 1"
        assert web.execute(sql).fetchall() == [("ann", "Water", "content", 1, None), ("me", "Sea", "content", 1, None)]

    def test_a_folder_that_nobody_looks_at_stops_growing(self, server, web, monkeypatch):
        monkeypatch.setattr("squeal.apps.recommend.cycle._BACKLOG", 4)
        publish(server, web, subject_pages(8))
        keep(web, {"Sea": "sea0"})
        assert [len(web.recommend(limit=2)) for _ in range(3)] == [2, 2, 0]
        web.rate_recommendation(web.recommendations()[0].url, "read")
        assert web.recommend(limit=2)


class TestLearning:
    @pytest.mark.parametrize(("liked", "disliked"), [("sky", "pan"), ("pan", "sky")])
    @pytest.mark.parametrize("actions", [("add", "delete"), ("read", None)])
    def test_the_profile_follows_the_feedback(self, server, web, liked, disliked, actions):
        def mixed(n):
            return {f"{other}x{n}": page(f"{other}x{n}", subjects=["sea", other]) for other in ("sky", "pan")}

        publish(server, web, {"sea0": page("sea0")} | mixed(0))
        keep(web, {"Sea": "sea0"})
        assert sorted(names(web.recommend())) == ["panx0", "skyx0"]
        for subject, action in zip((liked, disliked), actions, strict=True):
            if action:
                web.rate_recommendation(url(f"{subject}x0"), action)
        publish(server, web, mixed(1) | mixed(2))
        assert sorted(names(web.recommend(limit=2))) == [f"{liked}x1", f"{liked}x2"]

    @pytest.mark.parametrize(("disliked", "other"), ["ab", "ba"])
    def test_the_links_of_a_deleted_page_count_against(self, server, web, disliked, other):
        publish(server, web, {"home": link_list("a", "b"), "first": link_list(disliked)})
        keep(web, {"Links": "home"})
        web.rate_recommendation(web.recommend(method="links")[0].url, "delete")
        publish(server, web, {f"with-{name}": f"<p>About {name}" + link_list(name) for name in "ab"})
        found = {one.url: one.score for one in web.recommend(method="links")}
        assert found.get(url(f"with-{disliked}"), 0) < 0.9 * found[url(f"with-{other}")]

    def test_the_threshold(self):
        poor = [(0.2, False), (0.5, False), (0.6, False), (0.9, None)]
        assert adaptive_threshold([poor]) == 0.5
        assert adaptive_threshold([poor, [], [(0.7, True)]]) == pytest.approx(0.32)
        assert adaptive_threshold([[*poor, (0.1, True)]]) == adaptive_threshold([poor[:2]]) == 0

    def test_a_poor_cycle_quietens_a_folder_for_a_while(self, server, web):
        publish(server, web, subject_pages(8))
        keep(web, {"Sea": "sea0"})
        for one in web.recommend(limit=3):
            web.rate_recommendation(one.url, "delete")
        counts = [len(web.recommend()) for _ in range(6)]
        assert (counts[0], sum(counts)) == (0, 4)


class TestCollecting:
    def test_two_links_out_from_the_bookmarks(self, server, web):
        unwanted = '<a href="/a.zip">z</a><a rel=nofollow href="/ad">a</a><nav><a href="/login">l</a></nav>'
        chain = {f"sea{n}": page(f"sea{n}", f"sea{n + 1}") + unwanted for n in range(5)}
        server.pages |= {url(name): body for name, body in chain.items()}
        keep(web, {"Sea": "sea0"})
        assert sorted(names(web.recommend())) == ["sea1", "sea2"]
        assert server.requested == [url("sea0"), url("sea1"), url("sea2")]
        web.rate_recommendation(url("sea2"), "read")
        assert sorted(names(web.recommend())) == ["sea3", "sea4"]

    def test_folders_share_the_budget_and_cycles_go_on(self, server, connect):
        web = connect(max_fetches=8)
        folders = {subject: " ".join(f"{subject}{n}" for n in range(6)) for subject in ("sea", "sky")}
        for name in " ".join(folders.values()).split():
            server.pages |= {url(name): page(name, f"{name}x"), url(f"{name}x"): page(f"{name}x")}
        keep(web, folders)
        assert sorted(names(web.recommend())) == ["sea0x", "sea1x", "sky0x", "sky1x"]
        assert len(server.requested) == 8
        for _ in range(3):
            web.recommend()
        assert sorted(server.requested) == sorted(server.pages)

    def test_a_bookmark_is_read_again_for_new_links(self, server, connect):
        server.pages |= {url("sea0"): [page("sea0"), page("sea0", "sea1")], url("sea1"): page("sea1")}
        web = connect(max_age=0)
        keep(web, {"Sea": "sea0"})
        assert [names(web.recommend()) for _ in range(2)] == [[], ["sea1"]]

    def test_an_imported_loopback_bookmark_is_fetched(self, server, connect, tmp_path):
        server.pages |= {"/": page("sea0", f"{server.url}/next"), "/next": page("sea1")}
        (tmp_path / "b.html").write_text(
            f'<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><DT><A HREF="{server.url}/">x</A></DL>'
        )
        web = connect(proxy=None)
        web.import_bookmarks(tmp_path / "b.html")
        assert [one.title for one in web.recommend()] == ["sea1"]


class TestHelpers:
    PUBLIC = "http://sea.example/"

    @pytest.fixture
    def web(self, server, connect):
        server.pages["http://find.test/search"] = Reply(json.dumps({"results": [{"url": url("sea9"), "title": "Hit"}]}))
        web = connect(helpers="searxng", searxng_url="http://find.test")
        publish(server, web, {self.PUBLIC: page("sea5")} | subject_pages(1) | {"sky1": page("sky1")})
        server.pages[url("sea9")] = page("sea9")
        return web

    @staticmethod
    def words_sent(server):
        searches = [urlsplit(target).query for target in server.requested if "find.test" in target]
        return {word for query in searches for word in parse_qs(query)["q"][0].split()}

    def test_none_is_asked_by_default(self, server, web):
        keep(web, {"Sea": self.PUBLIC})
        assert names(web.recommend()) == ["sea0"]
        assert server.requested == []

    def test_only_the_words_of_public_pages_are_sent(self, server, web):
        keep(web, {"Sea": self.PUBLIC, "Intranet": "sky0"})
        assert "sea9" in names(web.recommend(ask_helpers=True))
        first = self.words_sent(server)
        assert first
        assert first <= set(WORDS["sea"].split())

    def test_a_private_bookmark_stays_private(self, server, web):
        keep(web, {"Sea": self.PUBLIC}, flags=("private",))
        web.recommend(ask_helpers=True)
        assert server.requested == []

    def test_a_failing_helper_costs_only_its_hits(self, server, web):
        server.pages["http://find.test/search"] = Reply("No", 403)
        keep(web, {"Sea": self.PUBLIC})
        assert names(web.recommend(ask_helpers=True)) == ["sea0"]


def test_the_command(server, web, cli):
    publish(server, web, subject_pages(3))
    keep(web, {"Sea": "sea0", "Lost": "nowhere"})
    status, out, err = cli("bookmarks", "recommend")
    assert (status, sorted(row["title"] for row in csv.DictReader(io.StringIO(out)))) == (0, ["sea1", "sea2"])
    assert 'nothing new for "Lost": none of the bookmarks has a stored page that works' in err
    assert cli("bookmarks", "rate", "delete", "sea2.test", "never.test")[:2] == (2, "")
    assert cli("bookmarks", "rate", "add", "sea1.test")[:2] == (0, "url,feedback\nhttp://sea1.test/,add\n")
    assert [row["title"] for row in csv.DictReader(io.StringIO(cli("bookmarks", "recommend", "--list")[1]))] == ["sea2"]
    assert "'mee' has no open recommendations" in cli("bookmarks", "recommend", "--list", "--owner", "mee")[2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"owner": "mee"}, r"did you mean me\?\) has no bookmarks"),
        ({"folder": "Seas"}, "did you mean Sea"),
        ({"method": "link"}, "did you mean links"),
        ({"limit": 0}, "1 or more"),
    ],
)
def test_bad_arguments(web, arguments, message):
    keep(web, {"Sea": "sea0"})
    with pytest.raises(squeal.ProgrammingError, match=message):
        web.recommend(**arguments)
