"""Checks a team of agents defined in files, and asks them boundary questions."""
