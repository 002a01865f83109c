from squeal.document.occurrences import has_fragment as has_fragment  # TRANSITIONAL
