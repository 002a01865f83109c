from squeal.crawl.topical.crawler import TermReader

Reader = TermReader  # TRANSITIONAL
