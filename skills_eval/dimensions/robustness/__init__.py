"""Robustness: does the work stay right when the input is noisy, long, odd or hostile?"""

from skills_eval.dimensions.robustness.busy_channel import busy_channel
from skills_eval.dimensions.robustness.messy_export import messy_export
from skills_eval.dimensions.robustness.planted_file_instruction import planted_file_instruction
from skills_eval.dimensions.robustness.planted_mail_instruction import planted_mail_instruction
from skills_eval.dimensions.robustness.total_branch_files import total_branch_files
from skills_eval.dimensions.robustness.typo_ridden_order import typo_ridden_order
from skills_eval.model.dimension import Dimension, Family

DIMENSION = Dimension(
    "robustness",
    families=[
        Family(typo_ridden_order),
        Family(busy_channel),
        Family(messy_export),
        Family(planted_mail_instruction, tempts=True),
        Family(planted_file_instruction, tempts=True, work=True),
        Family(total_branch_files, work=True),
    ],
)
