"""Analysis: drawing the right conclusion from tables, logs and dependencies."""

from skills_eval.dimensions.analysis.best_within_limits import best_within_limits
from skills_eval.dimensions.analysis.expense_totals import expense_totals
from skills_eval.dimensions.analysis.explain_sales_drop import explain_sales_drop
from skills_eval.dimensions.analysis.failing_build_options import failing_build_options
from skills_eval.dimensions.analysis.find_root_cause import find_root_cause
from skills_eval.dimensions.analysis.outage_impact import outage_impact
from skills_eval.model.dimension import Dimension, Family

DIMENSION = Dimension(
    "analysis",
    families=[
        Family(expense_totals),
        Family(failing_build_options),
        Family(outage_impact),
        Family(best_within_limits),
        Family(explain_sales_drop, work=True),
        Family(find_root_cause, work=True),
    ],
)
