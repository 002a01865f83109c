"""Translate SQLite's SQL into Spark SQL that means the same. Nothing here touches Spark."""
