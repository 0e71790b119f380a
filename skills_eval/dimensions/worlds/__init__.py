"""Seeded workplaces that the families of level 3 share."""
