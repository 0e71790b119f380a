"""Settings: config/config.json, then the workspace's smartness-eval.yaml, then options."""
