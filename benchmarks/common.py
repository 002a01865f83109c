"""What the benchmarks share. They send traffic only to servers that they start on 127.0.0.1."""

import os
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

SQUEAL = str(Path(sys.executable).with_name("squeal"))

os.environ["SQUEAL_HELPERS"] = "local"


def seconds(action):
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def medians(actions, runs):
    """Takes turns, so that a noisy moment falls on all of them."""
    times = [[seconds(action) for action in actions] for _ in range(runs)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def command(*arguments, **options):
    return lambda: subprocess.run(list(map(str, arguments)), check=True, capture_output=True, **options)


@contextmanager
def generated_web(*options):
    """The URL of a proxy that serves `benchmarks.web` from another process."""
    arguments = [sys.executable, "-m", "benchmarks.web", *map(str, options)]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[1]) as process:
        try:
            url = process.stdout.readline().strip()
            if not url:  # an empty proxy would mean none, and send requests out
                raise RuntimeError("the generated web did not start")
            yield url
        finally:
            process.terminate()


def show(measure, value, goal=""):
    print(f"{measure:<62} {value:>24}  {goal}", flush=True)
