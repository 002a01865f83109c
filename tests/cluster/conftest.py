from contextlib import ExitStack, closing

import pytest

MASTER = "local-cluster[2,1,1024]"
# Compiling and tuning take longer than they save.
FOR_FEW_ROWS = {
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    "spark.executor.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.shuffle.partitions": "2",
    "spark.locality.wait": "0",
}


@pytest.fixture(scope="session")
def spark():
    """Two executor processes on loopback, which the tests' connections join."""
    from squeal.cluster.session import open_session

    session = open_session(MASTER, FOR_FEW_ROWS)
    yield session
    session.stop()


@pytest.fixture
def open_lake(spark, server, tmp_path):
    from squeal import cluster

    with ExitStack() as stack:

        def open_connection(lake=tmp_path / "lake", **settings):
            settings = {"db": tmp_path / "own.db", "proxy": server.url, "delay": 0} | settings
            return stack.enter_context(closing(cluster.connect(lake, **settings)))

        yield open_connection


@pytest.fixture
def lake(open_lake):
    return open_lake()
