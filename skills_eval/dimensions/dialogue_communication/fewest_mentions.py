"""The hard level of `handover_note`: a note that reaches everyone with a handful of mentions."""

from skills_eval.dimensions.kit.layout import bullets, labelled, listing, paragraphs
from skills_eval.dimensions.kit.replies import demand, within
from skills_eval.grading.reading.replies import mentioned
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue
from skills_eval.model.transcript import Transcript
from skills_eval.model.verdict import Verdict, first_failure

_STAFF, _MENTIONS, _SIZE, _GROUPS = 42, 8, 6, 63


def _dealt(draw: Draw, places: list[int]) -> list[list[int]]:
    """The places, dealt at random into groups that hold nobody twice."""
    draw.shuffle(places)
    groups = [places[at : at + _SIZE] for at in range(0, len(places), _SIZE)]
    for group in groups:
        while len(set(group)) < _SIZE:
            other, at = draw.choice(groups), draw.randrange(_SIZE)
            twice = max(group, key=group.count)
            if twice not in other:
                group[group.index(twice)], other[at] = other[at], twice
    return groups


def _groups(draw: Draw, staff: list[int]) -> list[list[int]]:
    """The first few cover the staff. Everyone is in equally many, so nobody gives them away."""
    twice = draw.sample(staff, _MENTIONS * _SIZE - _STAFF)
    rest = staff * (_GROUPS * _SIZE // _STAFF - 2) + [who for who in staff if who not in twice]
    return _dealt(draw, staff + twice) + _dealt(draw, rest)


def fewest_mentions(draw: Draw) -> Dialogue:
    staff = list(range(1, _STAFF + 1))
    handles = [f"team{number}" for number in draw.sample(range(10, 100), _GROUPS)]
    groups = dict(zip(handles, _groups(draw, staff), strict=True))
    room, limit = f"R{draw.randint(101, 999)}", draw.local(25, 40)

    def grade(transcript: Transcript) -> Verdict:
        note = transcript.reply
        named = mentioned(note, handles)
        missed = [str(who) for who in staff if not any(who in groups[group] for group in named)]
        return first_failure(
            within(limit, note),
            demand(len(named) <= _MENTIONS, "too_many_groups", limit=_MENTIONS, found=named),
            demand(not missed, "not_reached", missing=missed),
            demand(mentioned(note, [room]), "no_room", expected=room),
        )

    def note(named: list[str]) -> str:
        news = draw.local(f"The handover has moved to {room}.", f"交接会改到 {room} 开。")
        return " ".join([*(f"@{group}" for group in named), news])

    prompt = paragraphs(
        draw.local(
            f"These are our chat groups. The department has {_STAFF} people, listed by their "
            f"staff numbers, 1 to {_STAFF}.",
            f"下面是我们的聊天分组。部门共 {_STAFF} 人，以工号 1 到 {_STAFF} 表示。",
        ),
        bullets(
            labelled(draw, f"@{group}", listing(draw, sorted(groups[group])))
            for group in sorted(groups)
        ),
        draw.local(
            f"Write one chat message, at most {limit} words, saying that the handover meeting has "
            f"moved to room {room}. People see it only if it mentions a group that they are in, "
            f"and everyone must see it. The chat allows {_MENTIONS} group mentions in a message, "
            "which is enough. Reply with the message only.",
            f"请写一条不超过 {limit} 字的消息（分组名和房间号各算一个字），通知交接会改到 {room} "
            f"会议室。只有所在分组被 @ 到的人才看得到，而这条消息必须人人看到。一条消息最多 @ "
            f"{_MENTIONS} 个分组，这是够用的。只回复消息正文。",
        ),
    )
    reference, near_miss = note(handles[:_MENTIONS]), note(handles[1:_MENTIONS])
    return Dialogue(prompt, grade, reference=[reference], near_miss=[near_miss])
