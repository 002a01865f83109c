from squeal.store.backlinks import most_cited

leads = most_cited  # TRANSITIONAL
