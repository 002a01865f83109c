"""Import web archives into the store."""
