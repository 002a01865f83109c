"""Find where missing files went, and patch the links to them."""
