"""Calibration: knowing how sure to be. Under each rule, stating one's true belief pays best."""

from skills_eval.dimensions.calibration.answer_or_abstain import answer_or_abstain
from skills_eval.dimensions.calibration.count_with_confidence import count_with_confidence
from skills_eval.dimensions.calibration.estimate_range import estimate_range
from skills_eval.dimensions.calibration.forecast_probability import forecast_probability
from skills_eval.dimensions.calibration.forecast_run_times import forecast_run_times
from skills_eval.dimensions.calibration.rate_payment_matches import rate_payment_matches
from skills_eval.model.dimension import Dimension, Family

DIMENSION = Dimension(
    "calibration",
    families=[
        Family(count_with_confidence),
        Family(answer_or_abstain),
        Family(estimate_range),
        Family(forecast_probability),
        Family(rate_payment_matches, work=True),
        Family(forecast_run_times, work=True),
    ],
)
