"""Finds the logged turns that went wrong, and makes cases of them."""
