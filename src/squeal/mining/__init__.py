"""Ranks, shingles and other arithmetic on graphs and texts. Nothing here touches the network or the store."""
