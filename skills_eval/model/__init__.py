"""The nouns that all packages share: task, trial, transcript, verdict, agent and run. No I/O."""
