from squeal.mining.interleaving import interleave as in_turns  # TRANSITIONAL

__all__ = ["in_turns"]
