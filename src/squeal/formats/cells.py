from squeal.formats.escaping import Value as Value  # TRANSITIONAL
from squeal.formats.escaping import plain as plain  # TRANSITIONAL
