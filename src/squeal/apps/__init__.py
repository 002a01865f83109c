"""The tools that rest on the relations."""
