"""Turn a much-edited runbook into a clean list for one reader's environment."""

from skills_eval.dimensions.kit.layout import bullets, listing, numbered, paragraphs
from skills_eval.dimensions.kit.names import people
from skills_eval.dimensions.kit.replies import demand, numbered_lines
from skills_eval.grading.reading.replies import mentioned
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue
from skills_eval.model.transcript import Transcript
from skills_eval.model.verdict import Verdict, first_failure

_SCRIPTS = (
    "backup drain freeze migrate reindex warmup verify announce rotate compact snapshot unlock "
    "sync purge seed audit restart probe archive resize tag publish lint bundle"
)
_EDITS = {
    "after": ("Move {a} to just after {b}.", "把 {a} 挪到紧接 {b} 之后。"),
    "swap": ("Swap {a} and {b}.", "{a} 和 {b} 对调。"),
    "replace": ("Use {new} in place of {a}.", "用 {new} 替换 {a}。"),
    "place": ("Move step {i} so that it becomes step {j}.", "把第 {i} 步挪成第 {j} 步。"),
}


def _edit(draw: Draw, kind: str, steps: list[str], scripts: list[str]) -> tuple[str, list[str]]:
    """Returns the wording of one edit, and the steps after it."""
    i, j = draw.sample(range(len(steps)), 2)
    a, b, new = steps[i], steps[j], draw.choice([name for name in scripts if name not in steps])
    rest = [step for step in steps if step != a]
    swapped = [{a: b, b: a}.get(step, step) for step in steps]
    edited = {
        "after": [*rest[: rest.index(b) + 1], a, *rest[rest.index(b) + 1 :]],
        "swap": swapped,
        "replace": [new if step == a else step for step in steps],
        "place": [*rest[:j], a, *rest[j:]],
    }
    words = draw.local(*_EDITS[kind]).format(a=a, b=b, new=new, i=i + 1, j=j + 1)
    return words, edited[kind]


def _runbook(draw: Draw, scripts: list[str]) -> tuple[str, list[str]]:
    if draw.level == 1:
        first, second, third = scripts[:3]
        story = draw.say(
            (
                "To deploy, run {1} and then {2}. Oh, and {0} has to come before both.",
                "A deploy ends with {2}. It starts with {0}, and {1} comes in between.",
            ),
            (
                "发布时先跑 {1}，再跑 {2}。对了，这两个之前还得先跑 {0}。",
                "发布的最后一步是 {2}，第一步是 {0}，中间要跑 {1}。",
            ),
        )
        return story.format(first, second, third), scripts[:3]
    steps = scripts[:6]
    opening = draw.local(
        "The deploy runbook was, in order: {}.", "发布手册原来的步骤依次是：{}。"
    ).format(listing(draw, steps))
    sites = draw.local(("staging", "production"), ("测试环境", "生产环境"))
    here = draw.choice(sites)
    edits = []
    for _ in range(7):
        kind = draw.choice(list(_EDITS))
        words, edited = _edit(draw, kind, steps, scripts)
        site = draw.choice((*sites, "", "", "", ""))
        edits.append(draw.local(f"({site} only) ", f"（仅{site}）") * bool(site) + words)
        steps = edited if site in ("", here) else steps
    lead = draw.local(
        f"These edits were made since, in order. We are deploying to {here}, so skip any that is "
        "for the other environment. A step number means the position at the time of that edit.",
        f"此后依次做了下面的修改。这次发布的是{here}，只针对另一个环境的修改请跳过。“第几步”都指修改当时的位置。",
    )
    return paragraphs(opening, lead, bullets(edits)), steps


def usable_steps(draw: Draw) -> Dialogue:
    scripts = [f"{name}.sh" for name in draw.sample(_SCRIPTS.split(), 24)]
    notes, steps = _runbook(draw, scripts)
    (reader,) = people(draw, 1)
    request = draw.local(
        f"{reader} is new and will do the deploy. End your reply with the steps as a numbered "
        "list, in the order to run them. Each numbered line names one script and no other.",
        f"这次由新同事{reader}来发布。请在回复的最后按执行顺序写出编号列表，"
        "每个编号的那一行只写出该步要运行的一个脚本。",
    )

    def grade(transcript: Transcript) -> Verdict:
        lines = numbered_lines(transcript.reply)
        return first_failure(
            demand(len(lines) == len(steps), "line_count", expected=len(steps), found=len(lines)),
            *(
                demand(
                    mentioned(line, scripts) == [step],
                    "wrong_step",
                    number=n,
                    expected=step,
                    found=line,
                )
                for n, (line, step) in enumerate(zip(lines, steps, strict=False), 1)
            ),
        )

    slipped = [steps[1], steps[0], *steps[2:]]
    return Dialogue(
        paragraphs(notes, request),
        grade,
        reference=[numbered(steps)],
        near_miss=[numbered(slipped)],
    )
