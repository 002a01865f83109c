"""Squeal's language around SQL: statements, variables and procedures."""
