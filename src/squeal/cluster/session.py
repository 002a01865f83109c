"""Start or join a Spark session, look after its Java process, and turn its failures into Squeal's errors."""

from __future__ import annotations

import atexit
import logging
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import fields, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from squeal.cluster import udfs
from squeal.cluster.sql.values import unsupported
from squeal.document.worker import usable_cores
from squeal.errors import NotSupportedError, OperationalError, ProgrammingError, missing_extra
from squeal.settings import Settings

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_STARTUP_MESSAGES = (b"WARNING: Using incubator modules", b"Setting default log level", b"To adjust logging level")
_SECONDS_TO_END = 20
_TRIES_TO_CANCEL = 5

# Java's optimising compiler keeps a core busy for minutes, which a small machine cannot spare.
_FEW_CORES = 4
_JAVA_ON_FEW_CORES = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m"

# The lake's SQL relies on these, whatever the user's own session has.
_REQUIRED_CONF = {
    "spark.sql.ansi.enabled": "false",  # dividing by zero gives null
    "spark.sql.groupByOrdinal": "false",
    "spark.sql.parser.escapedStringLiterals": "false",
    "spark.sql.files.ignoreMissingFiles": "false",
    "spark.sql.files.ignoreCorruptFiles": "false",
    "spark.sql.variable.substitute": "false",  # `${` in a string stays text
    "spark.sql.sources.partitionColumnTypeInference.enabled": "false",
    "spark.sql.parquet.compression.codec": "zstd",
    "spark.sql.parquet.columnarReaderBatchSize": "256",  # rows hold whole pages
}


def open_session(master: str | None, conf: Mapping[str, str]) -> SparkSession:
    """Return a Spark session of Squeal's own, so that its settings and views leave those of a notebook alone."""
    try:
        import_module("pyarrow")
        import_module("pandas")  # PySpark's mapInArrow insists on it
        from pyspark import SparkContext
        from pyspark.sql import SparkSession
    except ImportError:
        raise missing_extra("squeal cluster", "spark") from None
    logging.getLogger().addFilter(_is_not_py4j_noise)
    for name in ("SQLQueryContextLogger", "py4j.clientserver"):  # they log what is also raised
        logging.getLogger(name).disabled = True
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
    with translating_errors("Spark could not start"):
        if not SparkContext._active_spark_context:
            _start({**_defaults(master), **conf})
        spark = SparkSession.builder.getOrCreate().newSession()
    if spark.sparkContext.getConf().get("spark.speculation", "false").lower() == "true":
        raise ProgrammingError("spark.speculation would fetch from a host twice at once; set it to false")
    for name, value in _REQUIRED_CONF.items():
        spark.conf.set(name, value)
    udfs.register(spark)
    return spark


def for_executors(settings: Settings) -> Settings:
    """Return the settings without their secrets. Only the proxy stays, since executors make requests."""
    plain: dict[str, Any] = {one.name: one.default for one in fields(settings) if not one.repr and one.name != "proxy"}
    return replace(settings, sites=tuple(replace(site, headers=(), cookies=()) for site in settings.sites), **plain)


def is_running() -> bool:
    return "pyspark" in sys.modules and bool(sys.modules["pyspark"].SparkContext._active_spark_context)


def _start(conf: Mapping[str, str]) -> None:
    from pyspark.sql import SparkSession

    on_ctrl_c = signal.getsignal(signal.SIGINT)
    _start_java(conf)
    SparkSession.builder.appName("Squeal").config(map=conf).getOrCreate()
    if threading.current_thread() is threading.main_thread() and on_ctrl_c is not None:
        signal.signal(signal.SIGINT, on_ctrl_c)  # PySpark's calls Java on a connection that is busy, and fails


def _is_not_py4j_noise(record: logging.LogRecord) -> bool:
    """Filter out the tracebacks that Py4J logs on the root logger: after Ctrl-C, or as it frees an object at exit."""
    return record.msg not in ("KeyboardInterrupt while sending command.", "Exception while sending command.")


def _defaults(master: str | None) -> dict[str, str]:
    if "PYSPARK_GATEWAY_PORT" in os.environ and not is_running() and not master:
        return {}  # spark-submit has chosen everything
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        raise NotSupportedError("Spark needs Java 17 or later; on Debian, install openjdk-17-jre-headless")
    master, quiet = master or "local[*]", Path(__file__).with_name("log4j2.properties").as_uri()
    conf = {
        "spark.master": master,
        "spark.driver.defaultJavaOptions": f"-Dlog4j2.configurationFile={quiet}",
        "spark.driver.maxResultSize": "0",  # `rank` gathers a score for each page
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.ui.explainMode": "simple",
        # These two let each round of a crawl reuse the code that Spark generated for the one before.
        "spark.sql.codegen.cache.maxEntries": "1000",
        "spark.sql.artifact.isolation.enabled": "false",
    }
    if master.startswith("local"):
        from pyspark.find_spark_home import _find_spark_home

        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        os.environ.setdefault("SPARK_HOME", _find_spark_home())
        os.environ.update(SPARK_LOCAL_IP="127.0.0.1", SPARK_LOCAL_HOSTNAME="127.0.0.1", SPARK_SCALA_VERSION="2.13")
        cores = usable_cores()
        conf |= {
            "spark.driver.memory": "2g",
            "spark.ui.enabled": "false",
            "spark.sql.shuffle.partitions": str(2 * cores),
            "spark.locality.wait": "0",
            "spark.sql.sources.parallelPartitionDiscovery.threshold": "10000",  # or a task lists each batch's folder
        }
        if cores <= _FEW_CORES:
            conf["spark.driver.defaultJavaOptions"] += f" {_JAVA_ON_FEW_CORES}"
            conf["spark.executor.defaultJavaOptions"] = _JAVA_ON_FEW_CORES
    return conf


@contextmanager
def translating_errors(what: str = "Spark failed") -> Iterator[None]:
    from py4j.protocol import Py4JError
    from pyspark.errors import AnalysisException, PySparkException

    try:
        yield
    except AnalysisException as error:
        raise unsupported(f"Spark says: {_cause(error)}") from error
    except (PySparkException, Py4JError) as error:
        raise OperationalError(f"{what}: {_cause(error)}") from error


def _cause(error: Exception) -> str:
    """Return the message of an executor's own exception, or else the first line of Java's."""
    text = str(error)
    causes = re.findall(r"^[\s|]*(?:Caused by: |: )?[\w.]+(?:Error|Exception): (.+)", text, re.MULTILINE)
    return str(causes[-1] if causes else text.strip().partition("\n")[0]).partition(" SQLSTATE")[0][:500]


def _start_java(conf: Mapping[str, str]) -> None:
    """Start Spark's Java process without its start-up messages on stderr, and have it end when Python does.

    One process serves every session, and spark-submit brings its own, so there may be nothing to do.
    """
    from pyspark import SparkConf, SparkContext
    from pyspark.java_gateway import launch_gateway

    if SparkContext._gateway or "PYSPARK_GATEWAY_PORT" in os.environ:
        return
    reading, writing = os.pipe()
    threading.Thread(target=_forward_stderr, args=(reading,), daemon=True).start()
    try:
        gateway = launch_gateway(SparkConf().setAll(list(conf.items())), {"stderr": writing})
    finally:
        os.close(writing)
    SparkContext._ensure_initialized(gateway=gateway)
    atexit.register(_wait_for_exit, gateway.proc)


def cancel_jobs(spark: SparkSession) -> None:
    """Cancel Spark's jobs after Ctrl-C. Py4J is then dropping its connection, so this may take several tries."""
    from py4j.protocol import Py4JError

    for _ in range(_TRIES_TO_CANCEL):
        with suppress(Py4JError):
            spark.sparkContext.cancelAllJobs()
            return


def _forward_stderr(pipe: int) -> None:
    with os.fdopen(pipe, "rb") as lines:
        for line in lines:
            if not line.startswith(_STARTUP_MESSAGES):
                with suppress(OSError):
                    os.write(2, line)


def _wait_for_exit(process: subprocess.Popen[bytes]) -> None:
    with suppress(subprocess.TimeoutExpired):
        process.communicate(timeout=_SECONDS_TO_END)  # it ends when its input does
