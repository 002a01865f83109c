"""Four pages, few enough for arithmetic: a -> b -> c -> d, and a -> elsewhere."""

from math import log

A, B, C, D = PAGES = [f"http://{name}.test/" for name in "abcd"]

WEB = {
    A: f'otter kelp <a href="{B}"></a> <a href="http://elsewhere.test/"></a>',
    B: f'otter kelp <a href="{C}"></a>',
    C: f'otter tern <a href="{D}"></a>',
    D: "granite",
}
CATEGORIES = [
    {"category": "Life.Mammals", "urls": [A, B]},
    {"category": "Life.Birds", "urls": [C]},
    {"category": "Rocks", "urls": [D]},
]

_OTTER, _KELP, _TERN = log(5 / 3), log(5 / 2), log(5 / 1)
COSINE = _OTTER**2 / ((_OTTER**2 + _KELP**2) * (_OTTER**2 + _TERN**2)) ** 0.5  # of c with a, and with b
LIN = 2 * log(3 / 4) / (log(2 / 4) + log(1 / 4))  # of the same pairs


def fetch(web, *urls):
    for url in urls:
        web.execute("SELECT status FROM page WHERE url = ?", [url])
