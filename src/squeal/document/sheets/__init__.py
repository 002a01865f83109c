"""Read the bytes of CSV, TSV and xlsx files, whether they were imported or fetched.

`delimited` or `workbook` turns a file into a `Grid` of text. `header` finds where its table starts, `columns` takes
the table out, and `numbers` types its columns. Every guess leaves a notice.
"""
