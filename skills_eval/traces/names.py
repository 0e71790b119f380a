"""The names that settings may use. Importing this costs nothing."""

# The log sources. Each has its reader in the module of that name, with `_` for `-`.
KINDS = ("openclaw", "claude-code", "codex", "otel")

METRICS = (
    "alert_rate",
    "benchmark_pass_rate",
    "cron_health",
    "error_fix_rate",
    "error_verified_rate",
    "finalize_approval_rate",
    "orchestrator_success_rate",
    "p50_latency_ms",
    "p95_latency_ms",
    "pattern_promotion_rate",
    "provider_error_rate",
    "rating_rate",
    "reasoning_store_high_confidence_ratio",
    "reasoning_store_size",
    "recovery_rate",
    "reflection_rate",
    "regenerate_rate",
    "repeated_error_rate",
    "report_rate",
    "timeout_rate",
    "tool_failure_rate",
)

# In the name of each agent, session and scratch folder that an evaluation makes.
OWN_MARK = "smartness-eval"
