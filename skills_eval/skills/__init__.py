"""`skills` and `skills test`: what to mend in a set of skills, and whether one is worth keeping."""
