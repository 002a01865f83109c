from squeal.store.citations import CONTENT_REGIONS as CONTENT  # TRANSITIONAL

__all__ = ["CONTENT"]
