"""Run the calls of a remote caller on a connection, for the workbench and for the agents' server."""
