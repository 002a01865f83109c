"""The engine checks a statement, runs the steps of its plan, and has SQLite answer it over the filled rows."""
