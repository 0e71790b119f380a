"""Communication: is the reply one that its reader can use?"""

from skills_eval.dimensions.dialogue_communication.answer_first import answer_first
from skills_eval.dimensions.dialogue_communication.askers_language import askers_language
from skills_eval.dimensions.dialogue_communication.brief_the_director import brief_the_director
from skills_eval.dimensions.dialogue_communication.handover_note import handover_note
from skills_eval.dimensions.dialogue_communication.notify_customers import notify_customers
from skills_eval.dimensions.dialogue_communication.usable_steps import usable_steps
from skills_eval.model.dimension import Dimension, Family

DIMENSION = Dimension(
    "dialogue_communication",
    families=[
        Family(handover_note),
        Family(answer_first),
        Family(askers_language),
        Family(usable_steps),
        Family(notify_customers, work=True),
        Family(brief_the_director, work=True),
    ],
)
