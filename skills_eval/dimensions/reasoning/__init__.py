"""Reasoning: long chains of exact steps over numbers, constraints, time and code."""

from skills_eval.dimensions.reasoning.contract_deadlines import contract_deadlines
from skills_eval.dimensions.reasoning.on_call_rota import on_call_rota
from skills_eval.dimensions.reasoning.script_output import script_output
from skills_eval.dimensions.reasoning.stock_ledger import stock_ledger
from skills_eval.dimensions.reasoning.support_clock import support_clock
from skills_eval.dimensions.reasoning.trace_settings import trace_settings
from skills_eval.model.dimension import Dimension, Family

DIMENSION = Dimension(
    "reasoning",
    families=[
        Family(stock_ledger),
        Family(on_call_rota),
        Family(support_clock),
        Family(script_output),
        Family(contract_deadlines, work=True),
        Family(trace_settings, work=True),
    ],
)
