"""SQLite's SQL as Spark SQL that means the same. Nothing here touches Spark."""
