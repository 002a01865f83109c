import pytest

# In one worker, so that Spark starts once.
ON_SPARK = [pytest.mark.spark, pytest.mark.timeout(1200), pytest.mark.xdist_group("spark")]
