"""Spoils two agents in ordinary ways, and counts what the gate and `--explain` notice."""
