import pytest

from squeal.document import read_response
from squeal.document.pagers.scripted import LOADS_MORE, SCRIPTED, why_not_followed

LIST = "<ul><li>Desk lamp<li>Floor lamp<li>Wall lamp</ul>"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<div><button>Load more</button></div>", LOADS_MORE),
        ("<button>Mehr laden</button>", LOADS_MORE),
        (f"{LIST}<button>Show more</button>", LOADS_MORE),
        ("<div class=pager><button>Next</button></div>", SCRIPTED),
        ("<button disabled>Load more</button>", None),
        (f"<nav>{LIST}<button>More</button></nav>", None),
        ("<p>It is made of brass.</p><button>Show more</button>", None),
    ],
)
def test_a_list_that_goes_on_behind_a_button(markup, expected):
    assert why_not_followed(read_response("http://a.test/", markup.encode(), "text/html").tree) == expected
