"""Check the links in files and sites, and repair them."""
