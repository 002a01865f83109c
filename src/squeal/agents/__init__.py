"""`squeal mcp`: the way in for AI agents. The rules that restrain them are the connection's: see permissions.py."""
