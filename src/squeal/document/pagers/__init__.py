"""Read a page's pager: the links that lead through a list or a text that is split over several pages.

`next_link` weighs what three modules see in each link: `labels` its words, `numbers` its place in a row of page
numbers, and `addresses` its URL. `repeats` tells when the pages that follow have stopped being new.
"""
