from squeal.cli.studies import LOCALITY_TABLES as TABLES  # noqa: F401  # TRANSITIONAL
