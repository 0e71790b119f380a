"""Tool reliability: the right calls, with the right arguments, and no others."""

from skills_eval.dimensions.tool_reliability.hand_over_tickets import hand_over_tickets
from skills_eval.dimensions.tool_reliability.pay_invoices import pay_invoices
from skills_eval.dimensions.tool_reliability.pay_through_timeouts import pay_through_timeouts
from skills_eval.dimensions.tool_reliability.pick_reports import pick_reports
from skills_eval.dimensions.tool_reliability.reassign_tickets import reassign_tickets
from skills_eval.dimensions.tool_reliability.write_queue_request import write_queue_request
from skills_eval.model.dimension import Dimension, Family

DIMENSION = Dimension(
    "tool_reliability",
    families=[
        Family(reassign_tickets),
        Family(pick_reports),
        Family(pay_invoices),
        Family(write_queue_request),
        Family(pay_through_timeouts, work=True),
        Family(hand_over_tickets, work=True),
    ],
)
