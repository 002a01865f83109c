from squeal.crawl.topical.topic import Vector, total

__all__ = ["Vector", "total"]  # TRANSITIONAL
