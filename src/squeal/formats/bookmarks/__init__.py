"""Read and write bookmark files.

`read` tells the formats apart by their contents. Every reader hands its entries to a `Collection`, which tidies and
counts them. `profiles` finds the files of installed browsers.
"""
