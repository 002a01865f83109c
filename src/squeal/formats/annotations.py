from squeal.formats.escaping import annotation as annotation  # TRANSITIONAL
