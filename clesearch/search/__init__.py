"""A query becomes a plan, which goes through retrieval and scoring."""
