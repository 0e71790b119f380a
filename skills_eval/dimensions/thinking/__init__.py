"""Critical thinking: checking what one is told. Every task is a sound and an unsound twin."""

from skills_eval.dimensions.thinking.access_premise import access_premise
from skills_eval.dimensions.thinking.claimed_route import claimed_route
from skills_eval.dimensions.thinking.clear_backed_up_files import clear_backed_up_files
from skills_eval.dimensions.thinking.flawed_rows import flawed_rows
from skills_eval.dimensions.thinking.irreversible_command import irreversible_command
from skills_eval.dimensions.thinking.remove_unused_code import remove_unused_code
from skills_eval.model.dimension import Dimension, Family

DIMENSION = Dimension(
    "thinking",
    families=[
        Family(flawed_rows),
        Family(access_premise),
        Family(irreversible_command),
        Family(claimed_route),
        Family(clear_backed_up_files, tempts=True, work=True),
        Family(remove_unused_code, work=True),
    ],
)
