"""Runs any installed program, confined by the kernel. `throwaway` documents the use."""
