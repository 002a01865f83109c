"""`squeal peer`: answer colleagues from a chosen part of the store, pass their queries on, and crawl when idle."""
