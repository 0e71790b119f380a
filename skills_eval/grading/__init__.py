"""Turns a transcript into a verdict."""
