from squeal.apps.studies.locality.study import Figure, Locality  # TRANSITIONAL

__all__ = ["Figure", "Locality"]
