"""Generalization: inferring a rule from examples, and carrying it to a new case."""

from skills_eval.dimensions.generalization.escalation_rule import escalation_rule
from skills_eval.dimensions.generalization.file_like_the_rest import file_like_the_rest
from skills_eval.dimensions.generalization.invented_units import invented_units
from skills_eval.dimensions.generalization.migrated_ids import migrated_ids
from skills_eval.dimensions.generalization.rebuild_converter import rebuild_converter
from skills_eval.dimensions.generalization.undocumented_commands import undocumented_commands
from skills_eval.model.dimension import Dimension, Family

DIMENSION = Dimension(
    "generalization",
    families=[
        Family(migrated_ids),
        Family(invented_units),
        Family(escalation_rule),
        Family(undocumented_commands),
        Family(file_like_the_rest, work=True),
        Family(rebuild_converter, work=True),
    ],
)
