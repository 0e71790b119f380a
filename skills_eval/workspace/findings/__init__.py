"""What is wrong with an agent, as far as its files and settings show. Nothing here calls it."""
