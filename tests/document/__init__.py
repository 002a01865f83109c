from squeal.document.read import read_document

URL = "http://a.test/dir/page.html?q=1"


def read(markup, url=URL, content_type="text/html; charset=utf-8"):
    return read_document(markup.encode() if isinstance(markup, str) else markup, url, content_type)
