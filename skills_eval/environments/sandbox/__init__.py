"""Runs commands and scripts: the whitelist, the confinement and the limits."""
