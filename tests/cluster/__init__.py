import pytest

# In one worker, so that Spark starts once.
ON_SPARK = [pytest.mark.spark, pytest.mark.timeout(1200), pytest.mark.xdist_group("spark")]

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
