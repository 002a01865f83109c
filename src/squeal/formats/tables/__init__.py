"""Read users' tables: CSV, TSV, xlsx and lists of URLs.

`delimited` or `workbook` turns a file into a `Grid` of text. `header` finds where its
table starts, `numbers` types the columns, and `table` puts them together. Every guess leaves a notice.
"""

from squeal.formats.names import sql_name
from squeal.formats.tables.read import read_table
from squeal.formats.tables.table import Table

__all__ = ["Table", "read_table", "sql_name"]
