from squeal.crawl.summary import ScoredPage, TopicalSummary

__all__ = ["ScoredPage", "TopicalSummary"]  # TRANSITIONAL
