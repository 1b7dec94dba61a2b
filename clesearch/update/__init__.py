"""The command that changes an index."""
