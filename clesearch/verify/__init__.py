"""The command that reads every byte of an index or a space, and mends what can be built again."""
