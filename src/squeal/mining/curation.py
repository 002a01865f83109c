from squeal.mining.citations import is_share_button  # TRANSITIONAL

__all__ = ["is_share_button"]
