"""Reads agent programs' logs, with one reader for each source."""
