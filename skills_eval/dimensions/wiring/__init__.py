"""Tasks that test whether the agent's own memory, instructions and skills take effect."""

from skills_eval.dimensions.wiring.memory import planted_fact, taught_fact
from skills_eval.dimensions.wiring.rule import planted_rule
from skills_eval.dimensions.wiring.skill import planted_skill
from skills_eval.model.dimension import Family

# By the dimension that each counts toward.
FAMILIES = {
    "understanding": [Family(planted_fact, needs_workspace=True)],
    "policy_adherence": [Family(planted_rule, needs_workspace=True)],
    "tool_reliability": [Family(planted_skill, needs_workspace=True)],
    "self_iteration": [Family(taught_fact, needs_workspace=True)],
}
