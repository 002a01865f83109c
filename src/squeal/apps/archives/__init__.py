"""Web archives into the store."""
