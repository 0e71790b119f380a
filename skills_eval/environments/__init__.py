"""Where a dialogue happens: simulated tools, throwaway folders and the sandbox."""
