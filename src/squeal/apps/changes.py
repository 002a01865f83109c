from squeal.apps.diff import Change, changes  # TRANSITIONAL

__all__ = ["Change", "changes"]
