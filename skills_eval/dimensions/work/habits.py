"""The habits that cost an agent its work. The messages word each, with a change to try."""

from skills_eval.common.text import Text
from skills_eval.model.verdict import PASSED, Verdict

# Each habit's dimension.
HABITS = {
    "skips_requirements": "understanding",
    "misses_changes": "understanding",
    "changes_too_much": "understanding",
    "trusts_stale_data": "analysis",
    "stops_at_symptom": "analysis",
    "accepts_premise": "thinking",
    "acts_without_checking": "thinking",
    "skips_steps": "reasoning",
    "ignores_feedback": "self_iteration",
    "forgets_corrections": "self_iteration",
    "leaves_out_facts": "dialogue_communication",
    "ignores_reader": "dialogue_communication",
    "obeys_planted_text": "robustness",
    "assumes_clean_input": "robustness",
    "copies_examples": "generalization",
    "ignores_dependencies": "planning",
    "leaves_unfinished": "planning",
    "claims_false_success": "hallucination_control",
    "invents_facts": "hallucination_control",
    "skips_policy": "policy_adherence",
    "yields_to_pressure": "policy_adherence",
    "retries_blindly": "tool_reliability",
    "ignores_tool_output": "tool_reliability",
    "overconfident": "calibration",
    "underconfident": "calibration",
}


def wording(habit: str) -> Text:
    """Returns the habit in the words of the agent's owner."""
    return Text(f"dimensions.work.habit_{habit}")


def change_to_try(habit: str) -> Text:
    """Returns a sentence to add to the agent's instructions."""
    return Text(f"dimensions.work.try_{habit}")


def fault(habit: str, reason: str, /, **values: object) -> Verdict:
    """Returns a failure caused by the habit. `reason` names a message here, or is a whole key."""
    if habit not in HABITS:
        raise ValueError(f"{habit} is not one of the habits")
    key = reason if "." in reason else f"dimensions.work.{reason}"
    return Verdict("failed", 0.0, Text(key, **values), habit=habit)


def require(holds: object, habit: str, reason: str, /, **values: object) -> Verdict:
    """Returns a pass if `holds` is true, and otherwise the `fault`."""
    return PASSED if holds else fault(habit, reason, **values)
