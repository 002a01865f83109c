import pytest

from squeal.document.occurrences import has_fragment
from tests.document import stored

PAGE = "<p id=a%3Ab><p id=menü><a name=old></a><input name=field><p id=''><template><p id=inert>".encode()


def test_targets():
    assert stored(PAGE).fragment_names() == {"a%3Ab", "menü", "old"}


@pytest.mark.parametrize("fragment", ["a%3Ab", "men%C3%BC", "", "top", "TOP", ":~:text=soup", "old:~:text=a"])
def test_found(fragment):
    assert has_fragment(stored(PAGE).fragment_names(), fragment)


@pytest.mark.parametrize("fragment", ["gone", "OLD", "a:b", "%FF", "gone:~:text=a"])
def test_missing(fragment):
    assert not has_fragment(stored(PAGE).fragment_names(), fragment)
