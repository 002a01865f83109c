"""A program written against a release keeps working. UPDATE_GOLDEN=1 adds to surface.txt, and never takes away."""

import os
from pathlib import Path

from tests.release.surface import surface

PROMISED = Path(__file__).with_name("surface.txt")


def test_the_surface_only_grows():
    current, promised = set(surface()), set(PROMISED.read_text().splitlines())
    assert sorted(promised - current) == [], "these were released, so they must stay"
    if os.environ.get("UPDATE_GOLDEN"):
        PROMISED.write_text("".join(f"{line}\n" for line in sorted(current)))
    assert sorted(current - set(PROMISED.read_text().splitlines())) == [], (
        "these are new; is each worth keeping for good?"
    )
