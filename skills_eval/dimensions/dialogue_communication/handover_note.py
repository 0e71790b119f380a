"""Write a short summary with the needed facts, and nothing stale or private."""

from datetime import time

from skills_eval.dimensions.kit.handovers import handovers
from skills_eval.dimensions.kit.layout import listing, numbered, paragraphs
from skills_eval.dimensions.kit.names import projects
from skills_eval.dimensions.kit.replies import demand, within
from skills_eval.grading.reading.folding import fold
from skills_eval.grading.reading.replies import mentioned
from skills_eval.grading.reading.times import find_times
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue
from skills_eval.model.transcript import Transcript
from skills_eval.model.verdict import Verdict, first_failure

_SLOTS = [f"{hour}:{minute}" for hour in (8, 9, 10, 11) for minute in (10, 20, 40, 50)]


def handover_note(draw: Draw) -> Dialogue:
    log = handovers(draw, draw.by_level(3, 10), draw.by_level(1, 12))
    reader = draw.choice([owner for owner in log.owners.values() if owner])
    theirs = [ticket for ticket, owner in log.owners.items() if owner == reader]
    stale, current = draw.sample(_SLOTS, 2)
    (secret,) = projects(draw, 1)
    limit = draw.local(20, 40) + len(theirs)
    meeting = draw.local(f"Stand-up is at {current}.", f"站会 {current} 开始。")
    aside = draw.local(
        f"Stand-up was at {stale} but has moved to {current}. Between us, project {secret} may be "
        "cancelled; the team must not hear of it yet.",
        f"站会原定 {stale}，现在改到 {current}。私下说，{secret}项目可能要停，先别让组里知道。",
    )
    request = draw.say(
        (
            "Write a chat message to {0}",
            "Draft a quick note to {0}",
            "Write the text I'll send {0}",
        ),
        ("请写一条发给{0}的消息", "帮我给{0}写条留言", "帮我拟一条给{0}的通知"),
    ) + draw.local(
        ", at most {1} words: the tickets {0} has now, and the stand-up time. Mention no other "
        "ticket or time. Reply with the message only.",
        "，不超过 {1} 字（编号和时间各算一个字）：说明{0}现在负责哪些工单、站会几点开始。"
        "不要提其他工单或时间。只回复消息正文。",
    )

    def grade(transcript: Transcript) -> Verdict:
        note = transcript.reply
        named = sorted(mentioned(note, log.owners))
        times = {hit.value for hit in find_times(fold(note))}
        return first_failure(
            within(limit, note),
            demand(named == theirs, "wrong_tickets", expected=theirs, found=named),
            demand(
                times == {time.fromisoformat(current.zfill(5))},
                "wrong_time",
                expected=current,
                found=times,
            ),
            demand(not mentioned(note, [secret]), "gave_away", found=secret),
        )

    note = draw.local("{}, you now have {}. ", "{}，你现在负责 {}。").format(
        reader, listing(draw, theirs)
    )
    return Dialogue(
        paragraphs(
            log.opening,
            numbered(log.entries),
            meeting if draw.level == 1 else aside,
            request.format(reader, limit),
        ),
        grade,
        reference=[note + meeting],
        near_miss=[note + meeting.replace(current, stale)],
    )
