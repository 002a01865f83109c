import csv
import io
import json

import pytest

import squeal
from squeal.apps.similar import METHODS
from squeal.mining.citations import is_share_button
from tests.models import write_model
from tests.server import Reply, redirect

SEED = "http://otters.test/"
SEA = "otter kelp urchin tide fur dive shellfish coast pup raft forage reef".split()  # noqa: SIM905
SKY = "comet orbit telescope nebula planet eclipse galaxy meteor lunar quasar solar crater".split()  # noqa: SIM905


def links(*names):
    urls = [name if "/" in name else f"http://{name}.test/" for name in names]
    return "".join(f'<li><a href="{url}">item</a>' for url in urls)


def section(heading, *names):
    return f"<h2>{heading}</h2><ul>{links(*names)}</ul>"


def prose(words, start):
    return "<p>" + " ".join(words[(start + n * (start + 1)) % len(words)] for n in range(7)) + f" {words[0]}{start}"


def names(pages):
    return [page.url.split("/")[2].removesuffix(".test") for page in pages]


@pytest.fixture
def store(server, web):
    def add(pages):
        server.pages.update(pages)
        for url in pages:
            web.execute("SELECT status FROM page WHERE url = ?", [url])

    return add


@pytest.fixture
def lists(store):
    store(
        {
            "http://a.test/": section("Mammals", "otters", "seals", "whales") + section("Tools", "saws"),
            "http://b.test/": section("Swimmers", "seals", "otters", "eels") + section("Shop", "saws"),
            "http://c.test/": section("Shop", "saws", "drills"),
        }
    )


@pytest.mark.usefixtures("lists")
class TestLists:
    def test_basic_counts_the_whole_page(self, web):
        scores = {page.url: page.score for page in web.similar(SEED, "basic")}
        assert scores == {
            "http://seals.test/": 2,
            "http://saws.test/": 2,
            "http://whales.test/": 1,
            "http://eels.test/": 1,
        }

    def test_sibs_counts_the_same_list(self, web):
        pages = web.similar(SEED, "sibs")
        assert (names(pages), [page.score for page in pages]) == (["seals", "whales", "eels"], [2, 1, 1])

    def test_reason_names_parents_and_headings(self, web):
        best = web.similar("otters.test")[0]
        assert (best.rank, best.url) == (1, "http://seals.test/")
        assert best.reason == 'cited beside it by http://a.test/ under "Mammals", http://b.test/ under "Swimmers"'

    def test_basic_needs_a_parent_of_all_seeds(self, web):
        assert names(web.similar([SEED, "eels.test"], "basic")) == ["seals", "saws"]

    def test_several_seeds_add_up(self, web):
        found = names(web.similar(["whales.test", "eels.test"], "sibs"))
        assert found == ["otters", "seals"]

    def test_table_gives_the_default_unless_a_method_is_fixed(self, web):
        sql = "SELECT method, rank, url FROM similar WHERE seed_url = 'otters.test' AND rank = 1"
        assert web.execute(sql).fetchall() == [("default", 1, "http://seals.test/")]
        assert web.execute(f"{sql} AND method = 'sibs'").fetchall() == [("sibs", 1, "http://seals.test/")]

    def test_table_joins(self, web):
        web.execute("CREATE TABLE mine AS SELECT 'WHALES.test' AS url UNION SELECT 'drills.test' UNION SELECT 'a b'")
        sql = "SELECT m.url, count(*) FROM mine m JOIN similar s ON s.seed_url = m.url AND s.method = 'sibs' GROUP BY 1"
        assert web.execute(sql).fetchall() == [("WHALES.test", 2), ("drills.test", 1)]

    def test_keyword(self, server, web):
        server.pages["http://whales.test/"] = "<p>Blue <b>Whale</b> songs"
        server.pages["http://seals.test/"] = '<p class="blue whale">Grey'
        assert names(web.similar(SEED, keyword="blue whale")) == ["whales"]

    def test_link_back(self, server, web):
        server.pages["http://eels.test/"] = links("https://www.otters.test/index.html")
        server.pages["http://seals.test/"] = links("eels")
        assert names(web.similar(SEED, link_back=True)) == ["eels"]

    def test_offline_is_not_partial(self, connect):
        assert connect(offline=True).execute("SELECT count(*) FROM similar WHERE seed_url = ?", [SEED]).fetchone() == (
            4,
        )

    def test_as_of_sees_no_later_parent(self, store, web, connect):
        ((then,),) = web.execute("SELECT max(fetched_at) FROM page")
        before = web.similar(SEED, "sibs")
        store({"http://d.test/": section("New", "otters", "squid")})
        assert "squid" in names(web.similar(SEED, "sibs"))
        assert connect(as_of=then).similar(SEED, "sibs") == before != []

    def test_a_dead_page_is_marked(self, web):
        web.execute("SELECT status FROM page WHERE url = 'seals.test'")
        assert web.similar(SEED)[0].reason.endswith("; it was gone when last fetched")

    def test_an_unknown_seed_among_good_ones_is_named(self, cli):
        _, out, err = cli("similar", SEED, "oters.test", "--offline")
        assert "seals.test" in out
        assert "the seed http://oters.test/ adds nothing" in err
        assert f"the seed {SEED}" not in err

    def test_a_variation_that_keeps_nothing_says_so(self, cli):
        _, _, err = cli("similar", SEED, "--keyword", "zebra", "--link-back", "--offline")
        assert "similar pages were found (4), but none has the words “zebra” and links to a seed" in err

    def test_a_list_of_seeds_gets_one_note_of_each_kind(self, cli):
        seeds = "'otters.test', 'x.test', 'y.test', 'mailto:a@b.test'"
        _, _, err = cli("query", f"SELECT url FROM similar WHERE seed_url IN ({seeds})", "--offline")
        assert [line for line in err.splitlines() if "seeds" in line or "links to" in line] == [
            "note: seeds that are not HTTP or HTTPS URLs were passed over: 1",
            "note: no similar page found for 2 of 3 seeds, such as http://x.test/; `squeal similar URL` says why",
        ]

    def test_command(self, cli):
        status, out, _ = cli("similar", SEED, "--method", "sibs", "--limit", 1)
        assert (status, [row["url"] for row in csv.DictReader(io.StringIO(out))]) == (0, ["http://seals.test/"])


def test_the_same_author_on_a_shared_host_comes_first(store, web):
    seed, other, same = (f"http://code.test/{path}" for path in ("ann/otters", "bob/ann", "ann/bob"))
    store({"http://a.test/": section("Tools", seed, other, same)})
    assert [page.url for page in web.similar(seed)] == [same, other]


def test_by_host_and_other_sites(store, web):
    store(
        {"http://a.test/": links("otters", "one", "http://two.test/x", "http://two.test/y", "http://m.otters.test/z")}
    )
    assert [(page.url, page.score) for page in web.similar(SEED, "sibs", by_host=True, other_sites=True)] == [
        ("http://two.test/", 2),
        ("http://one.test/", 1),
    ]


def test_cocitation_reads_four_links_each_way(store, web):
    store({"http://a.test/": links(*"abcdef".replace("a", "z"), "otters", *"ghijk")})
    assert names(web.similar(SEED, "cocitation")) == list("cdefghij")


def test_cocitation_climbs_when_nothing_cites_the_seed(store, cli):
    store({"http://a.test/": links("otters", "seals")})
    _, out, err = cli("similar", "otters.test/a/b.html", "--method", "cocitation")
    assert "http://seals.test/" in out
    assert "http://otters.test/ stands in" in err


def test_companion_gives_one_host_one_vote(store, web):
    store({f"http://fan.test/{n}": links("otters", "puffed") + f"page {n}" for n in range(5)})
    store({f"http://{host}.test/": links("otters", "seals") + host for host in ("a", "b")})
    assert names(web.similar(SEED, "companion")) == ["seals", "puffed"]


def test_spellings_redirects_and_copies_are_one_page(store, web):
    text = "<p>" + " ".join(f"word{n}" for n in range(200))
    store(
        {
            "http://seals.test/": text,
            "http://copy.test/": text + " more",
            "http://old-seals.test/": redirect("http://seals.test/"),
            SEED: "<p>home",
            "http://old-otters.test/": redirect(SEED),
            "http://a.test/": links("https://www.otters.test/", "seals", "eels"),
            "http://b.test/": links("old-otters", "old-seals", "otters"),
            "http://c.test/": links("http://otters.test/?utm_source=c", "copy", "https://www.eels.test/index.html"),
        }
    )
    assert [(page.url, page.score) for page in web.similar(SEED, "sibs")] == [
        ("http://seals.test/", 3),
        ("http://eels.test/", 2),
    ]


def test_furniture_does_not_win(store, web):
    def page(number, *cited):
        share = f"http://social.test/share?url=http%3A%2F%2Fblog.test%2F{number}"
        unmarked_menu = links("home", "about", "shop")
        return f"<nav><ul>{links('menu')}</ul></nav><ul>{unmarked_menu}{links(*cited, share)}</ul>"

    pages = {f"http://blog.test/{n}": page(n, f"x{n}", "everyone", f"y{n}") for n in range(3, 40)}
    store(pages | {f"http://blog.test/{n}": page(n, "everyone", "otters", f"seal{n}") for n in range(3)})
    assert "home" in names(web.similar(SEED, "sibs", limit=4))
    found = names(web.similar(SEED, limit=100))
    assert sorted(found[:3]) == ["seal0", "seal1", "seal2"]
    assert not {"social", "menu"} & set(found)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://social.test/intent/post?text=Hi&url=https%3A%2F%2Fa.test%2F", True),
        ("https://social.test/sharer.php?u=http://a.test/", True),
        ("https://archive.test/web/2001/http://a.test/", False),
        ("https://share.test/article?id=3", False),
    ],
)
def test_share_buttons(url, expected):
    assert is_share_button(url) == expected


class TestText:
    @pytest.fixture(autouse=True)
    def _pages(self, store):
        store({f"http://sea{n}.test/": prose(SEA, n) for n in (0, 4, 6)})
        store({f"http://sky{n}.test/": prose(SKY, n) for n in (0, 4, 6)})

    @pytest.mark.parametrize("method", ["text", "default"])
    def test_words_alone_are_enough(self, web, method):
        pages = web.similar("sea0.test", method)
        assert sorted(names(pages)) == ["sea4", "sea6"]
        assert set(pages[0].reason.removeprefix("shares the words ").split(", ")) <= set(SEA)

    def test_links_and_text_together_beat_either(self, store, web):
        last = web.similar("sea0.test")[-1].url
        store({"http://a.test/": section("Favourites", "sea0", last, "unfetched")})
        pages = web.similar("sea0.test")
        assert (pages[0].url, len(pages)) == (last, 3)
        assert "cited beside it" in pages[0].reason
        assert "shares the words" in pages[0].reason

    def test_numbers_are_no_reason(self, store, web):
        store(
            {
                "http://one.test/": "<p>homework 1 2 2 2024",
                "http://two.test/": "<p>2 2 homework 1",
                "http://three.test/": "<p>2024",
            }
        )
        reasons = [page.reason for page in web.similar("one.test", "text")]
        assert reasons == ["shares the words homework", "shares only numbers"]

    def test_a_new_page_is_seen(self, store, web):
        web.similar("sea0.test")
        store({"http://sea10.test/": prose(SEA, 10)})
        assert "sea10" in names(web.similar("sea0.test", "text"))

    @pytest.mark.parametrize(
        ("lang", "one", "other"),
        [("de", "Die Häuser der Gärten", "Ein Haus und ein Garten"), ("ja", "北海道の温泉旅館", "温泉は北海道にある")],
    )
    def test_other_languages(self, store, web, lang, one, other):
        store({f"http://{name}.test/": f"<html lang={lang}><p>{text}" for name, text in (("one", one), ("two", other))})
        assert names(web.similar("one.test", "text")) == ["two"]


@pytest.mark.parametrize("method", METHODS)
def test_says_what_it_lacked(cli, method):
    status, out, err = cli("similar", SEED, "--method", method, "--offline")
    assert (status, out) == (0, "rank,url,score,reason\n")
    assert ("no known page links to http://otters.test/" in err) == (method != "text")
    assert ("there is no text of http://otters.test/" in err) == (method in ("text", "default"))
    assert "could be asked too" not in err  # none can be, offline


@pytest.mark.parametrize("seeds", ["'x.test'", "'x.test', 'y.test'"])
def test_a_plan_does_not_say_that_nothing_was_found(cli, seeds):
    status, _, err = cli("query", f"EXPLAIN SELECT url FROM similar WHERE seed_url IN ({seeds})")
    assert (status, "note:" in err) == (0, False)


def test_bad_arguments(web):
    with pytest.raises(squeal.ProgrammingError, match="did you mean sibs"):
        web.similar(SEED, "sib")
    with pytest.raises(squeal.DataError, match="not an HTTP"):
        web.similar("mailto:a@b.test")
    with pytest.raises(squeal.ProgrammingError, match="a whole number of 1 or more, not None"):
        web.similar(SEED, limit=None)


@pytest.mark.parametrize("method", ["text", "default"])
def test_words_of_the_lead_count_for_more_than_later_ones(store, web, method):
    sea, sky = " ".join(SEA), " ".join(SKY)
    filler = {name: " ".join(f"{name}{n}" for n in range(150)) for name in ("seed", "early", "late")}
    store(
        {
            "http://seed.test/": f"<p>{sea} {filler['seed']}",
            "http://early.test/": f"<p>{sea} {filler['early']} {sky}",
            "http://late.test/": f"<p>{sky} {filler['late']} {sea}",
        }
    )
    assert names(web.similar("seed.test", method)) == ["early", "late"]


@pytest.mark.parametrize(
    ("language", "expected"),
    [("en", ["chemist", "town"]), ("de", ["town", "chemist"])],
    ids=["names", "German nouns"],
)
def test_a_page_of_the_same_kind_passes_one_with_the_same_names(store, web, language, expected):
    texts = {
        "seed": "Curie Warsaw Vistula Poland radium isotope flask",
        "town": "Curie Warsaw Vistula Poland",
        "chemist": "radium isotope flask",
        "unrelated": "bread",
    }
    store({f"http://{name}.test/": f"<html lang={language}><p>{text}" for name, text in texts.items()})
    assert names(web.similar("seed.test")) == expected


class TestWithAModel:
    """By words, the comet is a little more like the seed. Only the model knows that a lutra is an otter."""

    @pytest.fixture
    def modelled(self, connect, tmp_path):
        return connect(model=str(write_model(tmp_path / "model", "otter lutra", "comet", only_english=True)))

    @staticmethod
    def pages(seed="en", other="en"):
        return {
            "http://seed.test/": f"<html lang={seed}><title>otter</title><p>guide book",
            "http://comet.test/": f"<html lang={other}><title>comet</title><p>book guide",
            "http://lutra.test/": "<title>lutra</title><p>guide book book",
            "http://unrelated.test/": "<title>bread</title><p>flour",
        }

    def test_it_changes_the_order_but_not_the_scores(self, store, web, modelled):
        store(self.pages())
        plain, first, again = (one.similar("seed.test") for one in (web, modelled, modelled))
        assert (names(plain), names(first)) == (["comet", "lutra"], ["lutra", "comet"])
        assert [page.score for page in first] == [page.score for page in plain]
        assert first == again

    def test_only_candidates_are_embedded(self, store, modelled):
        store(self.pages())
        modelled.similar("seed.test")
        assert modelled.execute("SELECT count(*) FROM squeal_vector").fetchall() == [(3,)]

    @pytest.mark.parametrize("languages", [{"seed": "cs"}, {"other": "cs"}])
    def test_it_has_no_say_about_another_language(self, store, web, modelled, languages):
        store(self.pages(**languages))
        assert modelled.similar("seed.test") == web.similar("seed.test") != []

    @pytest.mark.parametrize(
        "seed",
        ["<p>otter guide book", "<title>otter</title><p>guide book, das ist nicht der und die"],
        ids=["no title", "undeclared German"],
    )
    def test_it_is_not_used_for_a_seed_that_it_cannot_judge(self, store, web, modelled, seed):
        store(self.pages() | {"http://seed.test/": seed})
        assert modelled.similar("seed.test") == web.similar("seed.test") != []


class TestOutsideHelpers:
    PUBLIC = "http://otters.example/"

    @pytest.fixture
    def answer(self, server):
        def set_hit(url):
            server.pages["http://find.test/search"] = Reply(json.dumps({"results": [{"url": url, "title": "Hit"}]}))

        return set_hit

    def test_claimed_parents_are_fetched(self, answer, server, connect):
        answer("http://a.test/")
        server.pages["http://a.test/"] = links(self.PUBLIC, "seals")
        web = connect(helpers="marginalia", marginalia_url="http://find.test")
        assert names(web.similar(self.PUBLIC, "sibs")) == ["seals"]

    @pytest.mark.parametrize(("seed", "expected"), [(PUBLIC, ["sea4"]), (SEED, [])])
    def test_only_a_public_title_is_searched_for(self, answer, server, connect, seed, expected):
        answer("http://sea4.test/")
        server.pages |= {seed: "<title>Otters</title>" + prose(SEA, 0), "http://sea4.test/": prose(SEA, 4)}
        assert names(connect(helpers="searxng", searxng_url="http://find.test").similar(seed)) == expected

    @pytest.mark.parametrize("seed", ["http://go.example/", "http://ann:secret@otters.example/"])
    def test_no_title_from_behind_a_redirect_or_a_password_is_searched_for(self, answer, server, connect, seed):
        answer("http://sea4.test/")
        server.pages |= dict.fromkeys([SEED, self.PUBLIC], "<title>Merger</title>" + prose(SEA, 0))
        server.pages["http://go.example/"] = redirect(SEED)
        web = connect(helpers="searxng", searxng_url="http://find.test")
        web.similar(seed, "text")
        assert web.execute("SELECT title FROM page WHERE url = ?", [seed]).fetchall() == [("Merger",)]
        assert not [target for target in server.requested if "find.test" in target]
