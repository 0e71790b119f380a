"""What the adapters of coding programs share: one confined run of the program for each turn."""
