"""What shapes an agent: its files, its skills, and what changed in them."""
