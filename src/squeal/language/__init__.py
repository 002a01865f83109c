"""Squeal's language around SQL: statements, variables and procedures.

`parser` splits a program into the statements of `syntax`, and `interpreter` runs them. SQL stays text throughout:
`translation` rewrites it, token by token, into what SQLite accepts.
"""
