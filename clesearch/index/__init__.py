"""Building and opening an index."""

ENCODED_WORDS = 100_000
"""How many of a collection's most frequent words an encoder gives vectors to, by default."""

NO_SPACE = "none"
"""In place of a space: build only what needs none, and leave the rest to the first search that names one."""
