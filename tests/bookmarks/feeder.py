"""A small Web for the recommenders: pages on three subjects, and people who keep some of them."""

import random
from contextlib import closing

from squeal.store import bookmarks
from squeal.store.bookmarks import Bookmark
from squeal.store.database import Store

WORDS = {
    "sea": "otter kelp tide urchin reef whale plankton harbour coral lagoon seal anemone",
    "sky": "comet orbit nebula planet quasar eclipse galaxy meteor telescope pulsar lunar zenith",
    "pan": "flour yeast oven dough butter crust knead sugar pastry loaf batter whisk",
}


def url(name):
    return name if "/" in name else f"http://{name}.test/"


def names(found):
    return [one.url.split("/")[2].removesuffix(".test") for one in found]


def page(name, *links, subjects=None):
    """Its words are those of the subject that its name begins with."""
    words = " ".join(WORDS[subject] for subject in subjects or [name[:3]]).split()
    return f"<title>{name}</title><p>{' '.join(random.Random(name).choices(words, k=80))}</p>{link_list(*links)}"


def link_list(*links):
    return "<ul>" + "".join(f'<li><a href="{url(link)}">{n}</a>' for n, link in enumerate(links)) + "</ul>"


def publish(server, web, pages):
    """Serve them, and store them."""
    server.pages |= {url(name): body for name, body in pages.items()}
    for name in pages:
        web.execute("SELECT status FROM page WHERE url = ?", [url(name)])
    server.log.clear()


def subject_pages(each):
    return {f"{subject}{n}": page(f"{subject}{n}") for subject in WORDS for n in range(each)}


def keep(web, folders, owner="me", **fields):
    """`folders` maps a path such as `A/B` to names."""
    with closing(Store(web.settings.store_path)) as store:
        for path, members in folders.items():
            folder = tuple(filter(None, path.split("/")))
            bookmarks.add(store, owner, [Bookmark(url(name), name, folder, **fields) for name in members.split()])
