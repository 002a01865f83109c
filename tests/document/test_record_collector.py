import gc

import pytest

from squeal.document.html import HtmlDocument
from squeal.errors import Error

PAGE = HtmlDocument("http://shop.test/", b"<ul><li>Kettle<li>Teapot</ul>", "UTF-8")


def test_garbage_collection_resumes_after_a_list_and_after_an_error():
    assert len(PAGE.listing("li").records) == 2
    assert gc.isenabled()
    with pytest.raises(Error):
        PAGE.listing("li[")
    assert gc.isenabled()


def test_garbage_collection_stays_off_for_a_program_that_turned_it_off():
    gc.disable()
    try:
        PAGE.listing("li")
        assert not gc.isenabled()
    finally:
        gc.enable()
