"""Write the store as files for other tools."""
