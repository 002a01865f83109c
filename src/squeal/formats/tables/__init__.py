"""Read users' tables from files: CSV, TSV, xlsx and lists of URLs. `document.sheets` reads their bytes."""

from squeal.formats.names import sql_name
from squeal.formats.tables.read import read_table
from squeal.formats.tables.table import Table

__all__ = ["Table", "read_table", "sql_name"]
