from squeal.cli.studies import GROWTH_TABLES as TABLES  # noqa: F401  # TRANSITIONAL
