"""Translating, aggregating and fusing queries."""
