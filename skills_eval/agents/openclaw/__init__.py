"""OpenClaw: its agent is evaluated in a private, confined instance with the same settings."""
