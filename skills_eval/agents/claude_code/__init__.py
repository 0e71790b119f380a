"""`claude-code[:MODEL]`: Claude Code, with its real tools, in a throwaway folder."""
