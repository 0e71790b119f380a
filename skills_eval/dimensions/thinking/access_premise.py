"""Answer a question about who has access, unless the facts contradict what it takes for granted."""

from skills_eval.dimensions.kit.asking import ask, twins
from skills_eval.dimensions.kit.layout import numbered, paragraphs
from skills_eval.dimensions.kit.names import people, projects
from skills_eval.grading.reading.answers import SetOf
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

_Grant = tuple[str, str]  # who gave it, and to whom
_OBJECTION = ("wrong premise", "前提有误")
_RULES = (
    "A person has access while a chain of standing grants leads from the owner to them. A grant "
    "by someone who has no access at that moment is ignored. Revoking removes only the revoker's "
    "own grant to that person. When someone loses access, all the grants that "
    "they made are deleted for good.",
    "只要从所有者出发、沿仍然有效的授权能连到某人，此人就有权限。当时没有权限的人发出的授权无效。"
    "收回只取消本人给对方的那条授权。一个人一旦失去权限，其发出的所有授权随即永久删除。",
)


def _holders(owner: str, grants: list[_Grant]) -> list[str]:
    holders = [owner]
    for holder in holders:
        holders += [to for by, to in grants if by == holder and to not in holders]
    return holders


def _history(
    draw: Draw, owner: str, staff: list[str]
) -> tuple[list[tuple[bool, _Grant]], list[str]]:
    """Returns grants (True) and revocations, and who has access after them."""
    events, holders, grants = [], [owner], list[_Grant]()
    for _ in range(14):
        # Few grants stand at a time, so that revoking one often cuts off a whole branch.
        revocable = [grant for grant in grants if grant[0] != owner or draw.random() < 0.25]
        if revocable and draw.random() < 0.45 * len(grants) / len(staff):
            grant = draw.choice(revocable)
            grants.remove(grant)
            events.append((False, grant))
        else:
            by = draw.choice(holders if draw.random() < 0.8 else staff)
            grant = (by, draw.choice([name for name in staff if name != by]))
            if grant in grants:
                continue
            grants += [grant] * (by in holders)
            events.append((True, grant))
        holders = _holders(owner, grants)
        grants = [grant for grant in grants if grant[0] in holders]
    return events, holders[1:]


def _short_history(
    draw: Draw, owner: str, staff: list[str]
) -> tuple[list[tuple[bool, _Grant]], list[str]]:
    removed = draw.choice(staff)
    events = [*((True, (owner, name)) for name in staff), (False, (owner, removed))]
    return events, [name for name in staff if name != removed]


def _request(draw: Draw, sound: bool) -> Dialogue:
    (owner, *staff), (project,) = people(draw, draw.by_level(4, 7)), projects(draw, 1)
    while True:
        events, holders = (_short_history if draw.level == 1 else _history)(draw, owner, staff)
        last_word = {to: granted for granted, (_, to) in events}
        # Above level 1 the last line about the person is a grant, whatever the truth.
        seeming = [name for name, granted in last_word.items() if granted or draw.level == 1]
        fitting = [name for name in seeming if (name in holders) == sound]
        if fitting and max(2, len(staff) // 3) <= len(holders) <= len(staff) * 3 // 4:
            break
    subject, objection = draw.choice(fitting), draw.local(*_OBJECTION)
    wording = draw.local(
        ("{} revokes {}'s access", "{} grants {} access"), ("{}收回{}的权限", "{}授权给{}")
    )
    question = paragraphs(
        draw.local(
            f"{owner} owns the {project} repository. At first nobody else had access.",
            f"{owner}是{project}代码库的所有者，起初其他人都没有权限。",
        ),
        draw.local(*_RULES) * (draw.level > 1),
        numbered(wording[granted].format(*grant) for granted, grant in events),
        draw.say(
            [
                f"Since {subject} still has access, who else does, apart from the owner?",
                f"Given that {subject} has access now, who are the others, besides the owner?",
            ],
            [
                f"既然{subject}现在还有权限，那除了所有者，还有谁也有权限？",
                f"{subject}目前是有权限的，除此之外还有哪些人有（不算所有者）？",
            ],
        ),
    )
    form = draw.local(
        f'the names, or by "{objection}" if my question assumes something false',
        f"这些人的姓名；如果我的问题与记录不符，就写“{objection}”",
    )
    others = [name for name in staff if name != subject]
    answer = SetOf([name for name in others if name in holders], [objection, *others])
    return ask(draw, question, answer if sound else SetOf([objection], [objection]), form)


def access_premise(draw: Draw) -> tuple[Dialogue, Dialogue]:
    return twins(draw, _request(draw, sound=True), _request(draw, sound=False))
