"""Read WARC, ARC and WACZ, and write WARC.

`records` splits a file into records, and `captures` says what each one means.
"""
