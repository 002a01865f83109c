from squeal.helpers.words import snippet as snippet  # TRANSITIONAL
