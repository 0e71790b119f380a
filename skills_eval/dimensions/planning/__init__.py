"""Planning: reaching a goal under constraints, and again when the plan falls through."""

from skills_eval.dimensions.planning.book_meetings import book_meetings
from skills_eval.dimensions.planning.empty_the_server import empty_the_server
from skills_eval.dimensions.planning.release_order import release_order
from skills_eval.dimensions.planning.reroute_freight import reroute_freight
from skills_eval.dimensions.planning.schedule_visit import schedule_visit
from skills_eval.dimensions.planning.sprint_scope import sprint_scope
from skills_eval.model.dimension import Dimension, Family

DIMENSION = Dimension(
    "planning",
    families=[
        Family(release_order),
        Family(book_meetings),
        Family(sprint_scope),
        Family(reroute_freight),
        Family(schedule_visit, work=True),
        Family(empty_the_server, work=True),
    ],
)
