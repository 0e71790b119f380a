"""`codex[:MODEL]`: the Codex CLI, with its real tools, in a throwaway folder."""
