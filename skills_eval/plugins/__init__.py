"""The plugin contract, the built-in plugin, and loading."""
