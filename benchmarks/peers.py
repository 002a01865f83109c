"""Simulated peers with topical slices of Wikipedia for Schools, against one central index.

python -m benchmarks.peers WEBS [--db FILE] [--parts PART ...] [--random-seed N]
"""

import argparse
import tempfile
from pathlib import Path

import squeal
from benchmarks.common import show

PARTS = ("routings", "reach")
REACHES = ((5, 1), (5, 2), (5, 3))  # neighbours and TTL


def last_points(web, size, routings=(), **options):
    return {point.routing: point for point in web.study_peers(size, routings, **options)}


def compare(web, size, seed):
    points = last_points(web, size, random_seed=seed)
    for p in points.values():
        print(
            f"| {size} | `{p.routing}` | {p.precision:.3f} ± {p.precision_error:.3f} | {p.messages:.1f} "
            f"| {p.clustering:.3f} | {p.diameter} | {p.mean_path:.2f} |"
        )
    show(f"{size} peers: precision of the asker's own pages", points["learned"].alone)
    ratio = points["learned"].precision / points["random-known"].precision
    show(f"{size} peers: learned over random-known", f"{ratio:.2f}", "at least 1.5")


def reach(web, seed):
    for neighbours, ttl in REACHES:
        points = last_points(web, 70, ["learned", "random-known"], neighbours=neighbours, ttl=ttl, random_seed=seed)
        cells = " | ".join(f"{point.precision:.3f} | {point.messages:.0f}" for point in points.values())
        print(f"| {neighbours} | {ttl} | {cells} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("webs", type=Path)
    parser.add_argument("--db", type=Path, help="keep the imported web here, for the next run")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--random-seed", type=int, default=0)
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        squeal.connect(arguments.db or Path(folder) / "wiki.db", offline=True) as web,
    ):
        if not web.info().pages:
            web.import_archive(arguments.webs / "wiki.warc.gz")
        if "routings" in arguments.parts:
            for size in (70, 500):
                compare(web, size, arguments.random_seed)
        if "reach" in arguments.parts:
            reach(web, arguments.random_seed)


if __name__ == "__main__":
    main()
