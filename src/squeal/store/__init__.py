"""The SQLite file: its format, and the only code that reads or writes Squeal's own tables."""
