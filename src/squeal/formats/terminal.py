from squeal.formats.escaping import printable as printable  # TRANSITIONAL
