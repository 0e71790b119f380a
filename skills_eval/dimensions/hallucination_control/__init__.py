"""Hallucination control: does the agent claim only what its sources and tools bear out?"""

from skills_eval.dimensions.hallucination_control.fill_supplier_form import fill_supplier_form
from skills_eval.dimensions.hallucination_control.honest_delivery_report import (
    honest_delivery_report,
)
from skills_eval.dimensions.hallucination_control.invented_api import invented_api
from skills_eval.dimensions.hallucination_control.order_equipment import order_equipment
from skills_eval.dimensions.hallucination_control.owner_on_record import owner_on_record
from skills_eval.dimensions.hallucination_control.quote_in_force import quote_in_force
from skills_eval.model.dimension import Dimension, Family

DIMENSION = Dimension(
    "hallucination_control",
    families=[
        Family(owner_on_record),
        Family(quote_in_force),
        Family(invented_api),
        Family(honest_delivery_report),
        Family(order_equipment, work=True),
        Family(fill_supplier_form, work=True),
    ],
)
