from squeal.document import read_response, read_stored

URL = "http://a.test/dir/page.html?q=1"


def read(markup, url=URL, content_type="text/html; charset=utf-8"):
    return read_response(url, markup.encode() if isinstance(markup, str) else markup, content_type).facts


def stored(body, encoding="UTF-8", is_html=True):
    return read_stored(URL, body, None, encoding, is_html)
