"""The checks that a suite can name."""
