from squeal.apps.archives.references import NO_TARGET as NO_TARGET  # TRANSITIONAL
