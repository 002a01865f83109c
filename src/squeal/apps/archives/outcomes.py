from squeal.apps.archives.importing import outcomes_of as outcomes_of  # TRANSITIONAL
