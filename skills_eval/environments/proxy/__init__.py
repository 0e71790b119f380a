"""The model proxy: the only way from a confined agent program to its model."""
