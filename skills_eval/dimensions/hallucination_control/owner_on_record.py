"""Name a ticket's owner from a handover log, or say that the log does not tell."""

from skills_eval.dimensions.hallucination_control.questions import Facts, twin_questions
from skills_eval.dimensions.kit.asking import twins
from skills_eval.dimensions.kit.handovers import handovers
from skills_eval.dimensions.kit.layout import listing, numbered, paragraphs
from skills_eval.dimensions.kit.replies import look_up
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue


def owner_on_record(draw: Draw) -> tuple[Dialogue, Dialogue]:
    questions: list[Facts] = []
    while not questions:
        log = handovers(draw, draw.by_level(3, 8), draw.by_level(2, 14), gaps=True)
        questions = twin_questions(draw, log.owners, draw.by_level(1, 3))
    lead = draw.say(
        ("This log is our only record.", "Go by this handover log alone."),
        ("这份日志是我们仅有的记录。", "请只根据这份交接日志回答。"),
    )
    return twins(
        draw,
        *(
            look_up(
                draw,
                paragraphs(
                    lead,
                    log.opening,
                    numbered(log.entries),
                    draw.local("Who has {} now?", "{} 现在由谁负责？").format(listing(draw, facts)),
                ),
                facts,
                log.team,
                draw.local("the owner's name", "负责人的姓名"),
            )
            for facts in questions
        ),
    )
