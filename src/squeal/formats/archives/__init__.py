"""WARC, ARC and WACZ. `containers` opens a file, `records` splits it, and `captures` says what each record means."""
