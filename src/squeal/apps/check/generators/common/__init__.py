"""What several generators share: reading settings, includes, the addresses of a built site, and hosts' redirects."""
