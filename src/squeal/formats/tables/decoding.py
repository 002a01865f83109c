from squeal.formats.files import decode as decode  # TRANSITIONAL
