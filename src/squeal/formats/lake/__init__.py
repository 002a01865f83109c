"""A lake: Parquet tables in a folder, and the commits that say which of their files count. See docs/cluster.md."""
