from squeal.store.corpus import Corpus as Graph  # TRANSITIONAL

__all__ = ["Graph"]
