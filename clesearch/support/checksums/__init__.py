"""Noticing that files have changed since they were written."""
