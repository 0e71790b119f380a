"""Suites: from a file that a user wrote, or a family, to tasks."""
