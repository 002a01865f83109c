"""Wrapper induction: from the values on a few example pages, rules that read the same fields on a site's other pages.

`places` finds where a value stands, `candidates` proposes rules that lead there, and `induction` chooses among them.
The proposals are CSS (`selectors`, built of `names`), XPath (`labels`) and regular expressions (`patterns`).
Every proposal has a cost, which is lower the more likely it is to hold on another page.
"""
