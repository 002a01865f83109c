from squeal.relations.helper_lookup import BACKWARDS, HelperLookup, link_key, words_of

__all__ = ["BACKWARDS", "Claims", "link_test", "words_of"]  # TRANSITIONAL
Claims = HelperLookup
link_test = link_key
