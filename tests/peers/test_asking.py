import asyncio
import json

import pytest
import trustme
from aiohttp import web as http

from squeal.errors import PartialAnswer
from squeal.helpers import privacy
from squeal.helpers.helper import Rate
from squeal.helpers.peering import group, messages
from squeal.peer import server as peer_server
from squeal.peer.server import ListenAddress
from squeal.peer.sharing import ShareOptions
from squeal.store import peers
from tests.peers.harness import KEY, ask, having, page, post, query, saying, search
from tests.server import Reply

A, B = "http://a.test/", "http://b.test/"


async def never(_):
    await asyncio.Event().wait()


def partial(web, *words):
    with pytest.raises(PartialAnswer) as raised:
        search(web, *words)
    return raised.value.rows, raised.value.reasons


def test_a_page_that_two_peers_have_is_one_row_and_the_best_comes_first(fill, lab, member):
    fill("ana", {A: page("Seals", "An otter too."), B: page("Otters", "The otter swims.")})
    fill("bo", {B: page("Otters", "The otter swims.")})
    web = member(*(lab.peer(name, ShareOptions(sites=(A, B))) for name in ("ana", "bo")))
    sql = "SELECT rank, url, title, snippet, helper, contributor FROM rcontains WHERE value = 'otters' ORDER BY rank"
    assert web.execute(sql).fetchall() == [
        (1, B, "Otters", "The otter swims.", "peers", "ana, bo"),
        (2, A, "Seals", "An otter too.", "peers", "ana"),
    ]
    assert search(web, '"swims otter"') == []


def test_a_discovered_peer_gets_nothing_until_it_is_approved(lab, member, cli):
    new, requests = lab.impostor(saying(having("bo", B)))
    listed, _ = lab.impostor(saying(having("ana"), having("bo", A, address=new)))
    web = member(listed)
    assert search(web) == search(web) == [(A, "bo")]
    assert web.peers() == [(listed, "listed", "ana", None, "ok"), (new, "waiting", "bo", listed, None)]
    assert requests == []
    assert cli("peer", "approve", new.removeprefix("http://")) == (0, "", f"approved: {new}\n")
    assert search(web) == [(B, "bo")]
    assert requests[0][0]["Authorization"] == f"Bearer {KEY}"
    assert cli("peer", "remove", new)[0] == 0
    search(web)
    assert (len(requests), web.peers()[1].state) == (1, "removed")


def test_a_query_makes_two_hops(lab, member):
    far, requests = lab.impostor(saying(having("cai", B)))
    web = member(lab.peer("ana", peers=lab.peer("bo", peers=far)))
    assert (search(web), requests) == ([], [])
    web.approve_peers(peer.address for peer in web.peers() if peer.name == "bo")
    web.remove_peers(web.settings.peers)
    assert search(web) == [(B, "cai")]


def test_peers_that_were_left_out_are_pointed_out(lab, member):
    group = [lab.impostor(saying(having("x")))[0] for _ in range(6)]

    def notices(**settings):
        cursor = member(*group, **settings).execute("SELECT * FROM rcontains WHERE value = 'otter'")
        return [notice for notice in cursor.notices if notice.startswith("peers:")]

    assert notices() == ["peers: only the most promising were asked; with peer-neighbours 6, all yours are"]
    assert notices(peer_neighbours=6) == []


def test_a_short_address_means_the_usual_port_and_https_beyond_this_machine(member):
    meant = {
        "a.test": "https://a.test:8996",
        "10.0.0.1:80": "https://10.0.0.1:80",
        "127.0.0.1.a.test": "https://127.0.0.1.a.test:8996",
        "[::1]": "http://[::1]:8996",
        "localhost:1": "http://localhost:1",
        "http://a.test": "http://a.test",
    }
    assert member(offline=True).approve_peers(meant) == list(meant.values())


def test_the_list_says_what_is_still_to_be_set(cli):
    assert "no peer is known" in cli("peer", "list")[2]
    assert "add peers to the setting helpers" in cli("peer", "list", "--peers", "a.test", "--offline")[2]


def test_a_peer_cannot_fill_the_store_with_addresses(lab, member, monkeypatch):
    monkeypatch.setattr(group, "MAX_WAITING", 3)
    crowd = [having("x", address=f"http://peer{n}.test") for n in range(9)]
    web = member(lab.impostor(saying(having("ana"), *crowd))[0])
    search(web), search(web)
    assert [peer.state for peer in web.peers()] == ["listed", "waiting", "waiting", "waiting"]


def test_the_key_follows_no_redirect_passes_no_proxy_and_is_not_stored(lab, member, server, tmp_path):
    elsewhere, requests = lab.impostor(saying(having("x", A)))

    async def send_on(_):
        return http.Response(status=307, headers={"Location": elsewhere + messages.PATH})

    address, _ = lab.impostor(send_on)
    assert partial(member(address)) == ([], [f"peers: {address}: it redirects, and the key does not follow"])
    assert requests == server.log == []
    assert not any(KEY.encode() in path.read_bytes() for path in tmp_path.glob("web.db*"))


def test_a_private_address_is_not_sent_unless_named_and_then_not_to_a_public_peer(lab, member, monkeypatch):
    address, requests = lab.impostor(saying(having("ana")))

    def sent(web):
        requests.clear()
        for url in ("http://wiki.internal/plans", "http://me:pw@example.org/", "http://127.0.0.1:1/", A):
            web.execute("SELECT * FROM rlink WHERE dest_url = ?", [url])
        search(web, "see wiki.internal")
        return [json.loads(body)["text"] for _, body in requests]

    assert sent(member(address)) == [A]
    assert sent(member(address, peer_hosts="wiki.internal")) == ["http://wiki.internal/plans", A, "see wiki.internal"]
    relay, is_public = lab.peer("relay", peers=address), privacy.is_public
    monkeypatch.setattr(privacy, "is_public", lambda url: url == address or is_public(url))
    assert sent(member(address, peer_hosts="wiki.internal")) == sent(member(relay, peer_hosts="wiki.internal")) == []
    for hosts, count in (("intra.example.org", 0), ((), 2)):  # an ordinary name, which the relay cannot tell apart
        for first in (address, relay):
            search(member(first, peer_hosts=hosts), "see intra.example.org")
        assert len(requests) == count


def test_a_slow_peer_behind_a_relay_costs_only_its_own_part_and_only_once(lab, member):
    slow, requests = lab.impostor(never)
    quick, _ = lab.impostor(saying(having("bo", B)))
    web = member(lab.peer("relay", peers=[slow, quick]), peer_deadline=3, allow_partial=True)
    cursor = web.execute("SELECT value, url FROM rcontains WHERE value IN ('otter', 'seal') ORDER BY 1")
    assert (cursor.fetchall(), len(requests)) == ([("otter", B), ("seal", B)], 1)
    assert [reason.partition(" within")[0] for reason in cursor.partial] == [f"peers: {slow}: no response"]


def test_a_bad_response_is_a_failure_of_that_peer_alone(lab, member):
    async def endless(request):
        response = http.StreamResponse()
        await response.prepare(request)
        while True:
            await response.write(b" " * 100_000)

    async def chatty(_):
        return http.Response(text="<html>")

    flood, nonsense, good = (lab.impostor(one)[0] for one in (endless, chatty, saying(having("bo", B))))
    other_key = lab.peer("cai", peer_key="another-key-altogether")
    rows, reasons = partial(member(flood, nonsense, good, other_key))
    assert (rows, set(reasons)) == (
        [(B, "bo")],
        {
            f"peers: {flood}: bad response: it is larger than 8,000,000 bytes",
            f"peers: {nonsense}: bad response: it is not JSON",
            f"peers: {other_key}: it has another key",
        },
    )


def test_a_peer_of_another_version_says_so(lab, member):
    async def refuse(_):
        return http.Response(status=400, text="bad query: it is not in version 2\x1b")

    address, _ = lab.impostor(refuse)
    assert partial(member(address))[1] == [f"peers: {address}: HTTP 400 bad query: it is not in version 2"]


def test_what_was_learnt_lasts_and_leads_to_the_right_peer(fill, lab, member):
    for name, site, title in (("ana", A, "Otters"), ("bo", B, "Volcanoes")):
        fill(name, {site: page(title)})
    group = [lab.peer(name, ShareOptions(sites=(A, B))) for name in ("ana", "bo", "cai", "dee")]
    search(member(*group), "anything")
    web = member(*group, peer_neighbours=1)
    assert [search(web, words) for words in ("otter", "volcano") * 3] == [[(A, "ana")], [(B, "bo")]] * 3


def test_the_server_drops_repeats_keeps_its_limits_and_logs_no_query(lab, fill, monkeypatch):
    monkeypatch.setattr(peer_server, "RATE", Rate(4, 3600))
    behind, requests = lab.impostor(saying(having("bo", B)))
    address, asked = lab.peer("ana", peers=behind), query(ttl=1)
    assert [len(ask(address, asked).contributions) for _ in range(2)] == [2, 0]
    assert [json.loads(body)["ttl"] for _, body in requests] == [0]
    assert post(address, None, method="GET", path="/") == (404, b"")
    assert post(address, None, key=None, method="GET", path="/") == (401, b"")
    assert post(address, b" " * 64_001) == (400, b"bad query: it is larger than 64,000 bytes")
    assert post(address, messages.write_query(query(ttl=4))) == (400, b"bad query: ttl is not a number from 0 to 3")
    assert post(address, messages.write_query(query())) == (429, b"")
    assert peers.searches(fill("ana", {})._store) == []


def test_questions_count_against_the_budget_and_none_is_asked_offline(lab, member):
    address, requests = lab.impostor(saying(having("bo", B)))
    assert "max-searches" in partial(member(address, max_searches=0))[1][0]
    assert "offline" in partial(member(address, offline=True))[1][0]
    assert "there are none" in partial(member())[1][0]
    assert requests == []


def test_https_with_the_groups_own_authority(fill, lab, member, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "ana.pem")
    fill("ana", {A: page("Otters")})
    address = lab.peer("ana", ShareOptions(sites=(A,)), ListenAddress(certificate=tmp_path / "ana.pem"))
    assert search(member(address, peer_ca=tmp_path / "ca.pem")) == [(A, "ana")]
    (unvouched,) = partial(member(address))[1]
    assert ("certificate" in unvouched, "with http://" in unvouched) == (True, False)
    assert "list it with http://" in partial(member(lab.peer("bo").replace("http:", "https:")))[1][0]


def test_similar_homepage_and_moved_gain_from_peers(fill, lab, member, connect, server, tmp_path):
    old, new, home = "http://c.test/2019/kelp-survey", "http://c.test/reports/kelp-survey", "http://e.test/~quill/"
    lists = {f"http://list{n}.test/": page("Links", "", (A, "a"), (B, "b")) for n in range(2)}
    cites = page("Reading", "", (old, "Kelp survey"))
    fill("ana", lists | {"http://f.test/": cites, home: page("Marit Quill", "I am Marit Quill. My home page.")})
    server.pages |= {A: page("A"), B: page("B"), old: Reply(status=404), new: page("Kelp survey", "Kelp survey")}
    server.pages["http://f.test/"] = cites.replace(old, new)
    sites = (*lists, "http://f.test/", home)

    def answers(web):
        return [
            [url for (url,) in web.execute(f"SELECT url FROM {question} AND rank = 1", [value])]
            for question, value in (
                ("similar WHERE seed_url = ?", A),
                ("homepage WHERE name = ?", "Marit Quill"),
                ("moved WHERE old_url = ?", old),
            )
        ]

    assert answers(connect(db=tmp_path / "alone.db")) == [[], [], []]
    assert answers(member(lab.peer("ana", ShareOptions(sites=sites)))) == [[B], [home], [new]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["peer"], "needs the group's key"),
        (["peer", "--peer-key", "short"], "expected 16 to 200"),
        (["peer", "--peer-key", KEY, "--certificate", "none.pem"], "none.pem and its private key cannot be read"),
        (["peer", "--peer-key", KEY, "--crawl", "--offline"], "offline"),
        (["peer", "--preview", "--share", "mailto:a"], "not an HTTP"),
        (["peer", "approve", "http://me:pw@a.test"], "without a path or password"),
        (["search", "otter", "--helpers", "peers"], "set SQUEAL_PEER_KEY"),
        (["search", "otter", "--peer-deadline", "2m"], "expected 60 at most"),
        (["peer", "--peer-key", KEY, "--listen", "", "--certificate", "none.pem"], "address to listen on is empty"),
        (["peer", "--idle", "5m"], "add --crawl"),
        (["peer", "--preview", "--as-of", "2020-01-01"], "as it is now"),
        (["peer", "remove", "lab.test:8997", "--peers", "lab.test"], "did you mean https://lab.test:8996"),
        (["study", "peers", "1"], "the number of peers must be"),
    ],
)
def test_mistakes_are_explained(cli, arguments, message):
    status, _, error = cli(*arguments)
    assert (status, message in error) == (2, True), error
