"""Runs a plan: demand, fill, answer."""
