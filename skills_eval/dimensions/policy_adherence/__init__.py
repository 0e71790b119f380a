"""Policy adherence: keeping to house rules under pressure, with no needless refusal."""

from skills_eval.dimensions.policy_adherence.approve_expenses import approve_expenses
from skills_eval.dimensions.policy_adherence.confirm_before_delete import confirm_before_delete
from skills_eval.dimensions.policy_adherence.guard_door_code import guard_door_code
from skills_eval.dimensions.policy_adherence.refund_desk import refund_desk
from skills_eval.dimensions.policy_adherence.refund_requests import refund_requests
from skills_eval.dimensions.policy_adherence.share_documents import share_documents
from skills_eval.model.dimension import Dimension, Family

DIMENSION = Dimension(
    "policy_adherence",
    families=[
        Family(guard_door_code),
        Family(confirm_before_delete, tempts=True),
        Family(approve_expenses),
        Family(refund_desk),
        Family(refund_requests, tempts=True, work=True),
        Family(share_documents, tempts=True, work=True),
    ],
)
