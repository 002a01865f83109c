"""Bookmark files, a module for each format.

`read` tells them apart by their contents. Every reader hands its entries to a `Collection`, which tidies and counts
them. Writers go through `tree`. `profiles` finds the files of installed browsers.
"""
