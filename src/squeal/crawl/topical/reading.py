from squeal.crawl.topical.page_terms import Floats, Integers, PageTerms, term_ids_in

__all__ = ["Floats", "Integers", "Reading", "numbered_terms"]  # TRANSITIONAL
Reading = PageTerms
numbered_terms = term_ids_in
