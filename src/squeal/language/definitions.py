from squeal.language.variables import Definitions as Definitions  # TRANSITIONAL
