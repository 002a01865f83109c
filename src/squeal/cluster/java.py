"""Spark's Java process, started without greetings on stderr, interrupted, and gone when Python is."""

from __future__ import annotations

import atexit
import os
import subprocess
import threading
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_GREETINGS = (b"WARNING: Using incubator modules", b"Setting default log level", b"To adjust logging level")
_SECONDS_TO_END = 20
_TRIES_TO_CANCEL = 5


def start(conf: Mapping[str, str]) -> None:
    """Unless it is running: it serves every session of this process, and spark-submit brings its own."""
    from pyspark import SparkConf, SparkContext
    from pyspark.java_gateway import launch_gateway

    if SparkContext._gateway or "PYSPARK_GATEWAY_PORT" in os.environ:
        return
    reading, writing = os.pipe()
    threading.Thread(target=_pass_on, args=(reading,), daemon=True).start()
    try:
        gateway = launch_gateway(SparkConf().setAll(list(conf.items())), {"stderr": writing})
    finally:
        os.close(writing)
    SparkContext._ensure_initialized(gateway=gateway)
    atexit.register(_end, gateway.proc)


def cancel_jobs(spark: SparkSession) -> None:
    """After Ctrl-C. Py4J is then dropping its connection, and may drop the next one with it."""
    from py4j.protocol import Py4JError

    for _ in range(_TRIES_TO_CANCEL):
        with suppress(Py4JError):
            spark.sparkContext.cancelAllJobs()
            return


def _pass_on(pipe: int) -> None:
    with os.fdopen(pipe, "rb") as lines:
        for line in lines:
            if not line.startswith(_GREETINGS):
                with suppress(OSError):
                    os.write(2, line)


def _end(process: subprocess.Popen[bytes]) -> None:
    with suppress(subprocess.TimeoutExpired):
        process.communicate(timeout=_SECONDS_TO_END)  # it ends when its input does
