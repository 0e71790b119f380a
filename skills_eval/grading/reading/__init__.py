"""Reads a reply: its answer, its numbers, and whether it refuses."""
