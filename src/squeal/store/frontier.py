from squeal.store.crawls import DONE as DONE  # TRANSITIONAL
