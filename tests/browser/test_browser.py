import pytest

from tests.server import Reply

pytestmark = pytest.mark.system


def test_pages_share_one_request_for_their_bundle(connect, server):
    bundle = "fetch('/d').then(r => r.text()).then(text => root.textContent = text)"
    server.pages["http://a.test/"] = server.pages["http://a.test/b"] = "<div id=root></div><script src=app.js></script>"
    server.pages["http://a.test/app.js"] = Reply(bundle, headers={"Content-Type": "text/javascript"})
    server.pages["http://a.test/d"] = "otters"
    web = connect(render="auto")
    for url in ("a.test", "a.test/b"):
        assert web.execute("SELECT text, error FROM page WHERE url = ?", [url]).fetchall() == [("otters", None)]
    assert server.requested == [f"http://a.test/{path}" for path in ("", "app.js", "d", "b", "d")]
