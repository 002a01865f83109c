"""Peer search (6S): what the `peers` helper, the server and the study have in common."""
