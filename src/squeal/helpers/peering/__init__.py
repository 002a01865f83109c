"""Peer search (6S): the parts that the `peers` helper, the server and the study share."""
