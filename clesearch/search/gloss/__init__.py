"""A document's words in the query's language, one by one through the space."""
