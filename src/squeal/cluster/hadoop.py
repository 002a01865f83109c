"""Read and write a lake's files at any URI that Spark supports, through the driver's Hadoop client."""

from __future__ import annotations

import uuid
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from squeal.formats.lake.files import is_uri

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


def hadoop_path(location: str) -> str:
    """Return a location as Hadoop spells it. Hadoop takes `%20` literally, where pyarrow takes it as a space."""
    return unquote(location) if is_uri(location) else f"file:{location}"


class HadoopFiles:
    def __init__(self, spark: SparkSession, location: str) -> None:
        self.location = location.rstrip("/")
        self._java: Any = spark._jvm
        self._system = self._path("").getFileSystem(spark._jsparkSession.sessionState().newHadoopConf())

    def names(self, folder: str) -> list[str]:
        path = self._path(folder)
        return sorted(one.getPath().getName() for one in self._system.listStatus(path)) if self._exists(folder) else []

    def read(self, path: str) -> bytes:
        stream = self._system.open(self._path(path))
        try:
            return bytes(stream.readAllBytes())
        finally:
            stream.close()

    def create(self, path: str, data: bytes) -> None:
        """Create a file unless it exists. That is atomic on HDFS; an object store has only the check beforehand."""
        draft = self._path(f"{path.rpartition('/')[0]}/.{uuid.uuid4().hex}")
        stream = self._system.create(draft, False)
        try:
            stream.write(bytearray(data))
        finally:
            stream.close()
        if self._exists(path) or not self._system.rename(draft, self._path(path)):
            self._system.delete(draft, False)
            raise FileExistsError(path)

    def remove(self, folder: str) -> None:
        self._system.delete(self._path(folder), True)

    def _exists(self, path: str) -> bool:
        return bool(self._system.exists(self._path(path)))

    def _path(self, path: str) -> Any:
        return self._java.org.apache.hadoop.fs.Path(f"{hadoop_path(self.location)}/{path}")
