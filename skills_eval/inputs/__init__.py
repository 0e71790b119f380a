"""Reads what users write: documents, settings and suites."""
