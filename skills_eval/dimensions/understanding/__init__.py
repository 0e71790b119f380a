"""Understanding: does the agent do what was asked, with every condition and change of mind?"""

from skills_eval.dimensions.understanding.changed_order import changed_order
from skills_eval.dimensions.understanding.edit_to_brief import edit_to_brief
from skills_eval.dimensions.understanding.missing_figure import missing_figure
from skills_eval.dimensions.understanding.notice_to_spec import notice_to_spec
from skills_eval.dimensions.understanding.revised_invitation import revised_invitation
from skills_eval.dimensions.understanding.triage_with_exceptions import triage_with_exceptions
from skills_eval.model.dimension import Dimension, Family

DIMENSION = Dimension(
    "understanding",
    families=[
        Family(triage_with_exceptions),
        Family(changed_order),
        Family(missing_figure),
        Family(notice_to_spec),
        Family(revised_invitation, work=True),
        Family(edit_to_brief, work=True),
    ],
)
