"""Rendered pages whose data fails, is behind a login, or was not kept."""

import pytest

import squeal
from squeal.mining.soft_404 import probe_for
from tests.browser.scripted import shell, show
from tests.server import Reply

pytestmark = pytest.mark.system

SITE = "http://a.test/"
APP = shell("const reply = await fetch('/api?page=1'); root.append(reply.ok ? await reply.text() : 'No orders')")
BEARER = {"Authorization": "Bearer 4f9a77c1e0"}


def test_a_stored_page_still_says_that_its_data_failed(connect, server):
    server.pages.update({SITE: APP, f"{SITE}api": Reply(status=404)})
    for settings in ({"render": "auto"}, {"render": "auto"}, {"offline": True}):
        assert show(connect(**settings), SITE).notices.count("could not load http://a.test/api?page=1: HTTP 404") == 1
    with pytest.raises(squeal.PartialAnswer):
        show(connect(offline=True, require_ok=True), SITE)


@pytest.mark.parametrize("status", [401, 403])
def test_a_session_that_ends_at_the_api_leaves_the_stored_page(connect, server, status):
    server.pages.update({SITE: APP, f"{SITE}api": "Two lamps"})
    web = connect(render="auto", send_header=BEARER, max_age=0)
    assert show(web, SITE).text == "Two lamps"
    server.pages[f"{SITE}api"] = Reply(status=status)
    shown = show(web, SITE)
    assert shown.text is None and "renew send-header" in shown.notices
    assert show(connect(offline=True), SITE).text == "Two lamps"


def test_a_refusal_is_a_demand_to_sign_in_only_if_the_page_needed_that_data(connect, server):
    retrying = shell("await fetch('/me'); root.append(await (await fetch('/news')).text())")
    server.pages.update({SITE: APP, f"{SITE}public": retrying, f"{SITE}news": "High water"})
    server.pages[f"{SITE}api"] = server.pages[f"{SITE}me"] = Reply(status=401)
    web = connect(render="auto", send_header=BEARER)
    assert "not signed in" in show(web, SITE).error
    assert show(web, f"{SITE}public").text == "High water"


def test_a_password_in_the_url_serves_the_scripts_of_its_origin_only(connect, server):
    script = "await fetch('http://cdn.a.test/x', {mode: 'no-cors'}); root.append(await (await fetch('/api')).text())"
    server.pages.update({SITE: shell("location = '/app'"), f"{SITE}app": shell(script), f"{SITE}api": "Two lamps"})
    shown = show(connect(render="auto"), "http://me:4f9a77c1e0@a.test/")
    assert (shown.text, shown.final_url) == ("Two lamps", "http://me@a.test/app")
    signed = {each.target for each in server.log if "authorization" in map(str.lower, each.headers)}
    assert signed == {SITE, f"{SITE}app", f"{SITE}api"} and "http://cdn.a.test/x" in server.requested


def test_an_imported_page_says_that_its_requests_are_unknown(cli, server, tmp_path):
    server.pages.update({SITE: APP, f"{SITE}api": "Two lamps"})
    query = f"SELECT contents FROM request WHERE url = '{SITE}'"
    archive, copy = str(tmp_path / "all.warc"), str(tmp_path / "copy.db")
    assert "Two lamps" in cli("query", query, "--render", "auto")[1]
    cli("export", archive)
    cli("import", archive, "--db", copy)
    assert "imported, so its requests are unknown" in cli("query", query, "--db", copy)[2]


def test_an_api_that_the_header_did_not_reach_is_no_expired_session(connect, server):
    server.pages[SITE] = shell("await fetch('http://api.a.test/', {mode: 'no-cors'}); root.append('No orders')")
    server.pages["http://api.a.test/"] = Reply(status=401)
    notices = show(connect(render="auto", send_header=BEARER), SITE).notices
    assert "http://api.a.test did not get send-header" in notices and "renew" not in notices
    sites = {"api.a.test": {"headers": BEARER}}
    assert 'renew what [sites."api.a.test"]' in show(connect(render="auto", sites=sites), SITE).notices


def test_a_button_that_is_named_but_not_pressed_gets_a_notice(connect, server):
    server.pages[SITE] = "<p>One lamp <button>More</button>"
    assert "more-button was not pressed" in show(connect(more_button="button"), SITE).notices


def test_the_failed_data_of_a_made_up_url_is_not_reported(connect, server):
    server.pages[f"{SITE}lamp"] = server.pages[probe_for(f"{SITE}lamp")] = APP
    cursor = connect(render="auto").execute(f"SELECT verdict FROM health WHERE url = '{SITE}lamp'")
    assert cursor.fetchall() and probe_for(f"{SITE}lamp") in server.requested
    assert [notice.partition(": ")[0] for notice in map(str, cursor.notices)] == [f"{SITE}lamp"]
