"""The SQLite file: its format, and the only code that writes Squeal's own tables."""
