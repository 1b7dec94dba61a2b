"""The paper's sentence retrieval task, from Europarl or any other line-aligned corpus."""

QUERIES = 1_000
DOCUMENTS = 100_000
"""The task's size in the paper."""
