"""The hard level of `usable_steps`: one short checklist that serves every site."""

from collections.abc import Sequence
from itertools import pairwise

from skills_eval.dimensions.kit.layout import bullets, labelled, listing, numbered, paragraphs
from skills_eval.dimensions.kit.names import cities
from skills_eval.dimensions.kit.replies import demand, numbered_lines
from skills_eval.grading.reading.replies import mentioned
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue
from skills_eval.model.transcript import Transcript
from skills_eval.model.verdict import Verdict, first_failure

_LINES, _SITES, _STEPS = 27, 9, 11
_DRAFTS = 12


def _serves(checklist: Sequence[str], steps: Sequence[str]) -> bool:
    remaining = iter(checklist)
    return all(step in remaining for step in steps)


def _merges_easily(runs: list[list[str]]) -> bool:
    """Whether it is enough to keep the few most promising drafts at each line."""
    drafts = [(0,) * len(runs)]  # how many of each site's steps are written down
    padded = [[*run, ""] for run in runs]
    for _ in range(_LINES):
        longer: set[tuple[int, ...]] = set()
        for draft in drafts:
            due = [run[done] for run, done in zip(padded, draft, strict=True)]
            longer.update(
                tuple(done + (each == step) for done, each in zip(draft, due, strict=True))
                for step in set(due) - {""}
            )
        drafts = sorted(longer, key=lambda draft: (sum((_STEPS - n) ** 2 for n in draft), draft))
        drafts = drafts[:_DRAFTS]
        if min(drafts[0]) == _STEPS:
            return True
    return False


def _read_off(draw: Draw, checklist: list[str]) -> list[str]:
    """Some of its lines, with no script twice in a row."""
    while True:
        steps = [checklist[at] for at in sorted(draw.sample(range(_LINES), _STEPS))]
        if all(step != following for step, following in pairwise(steps)):
            return steps


def _procedures(draw: Draw, scripts: list[str]) -> tuple[list[str], list[list[str]]]:
    """A checklist, and each site's steps read off it, which take real search to merge."""
    while True:
        checklist: list[str] = []
        for _ in range(_LINES):
            checklist.append(draw.choice([name for name in scripts if name not in checklist[-2:]]))
        runs = [_read_off(draw, checklist) for _ in range(_SITES)]
        if not _merges_easily(runs):
            return checklist, runs


def shared_checklist(draw: Draw, scripts: list[str]) -> Dialogue:
    checklist, runs = _procedures(draw, scripts)
    sites = dict(zip(cities(draw, _SITES), runs, strict=True))

    def grade(transcript: Transcript) -> Verdict:
        lines = [mentioned(line, scripts) for line in numbered_lines(transcript.reply)]
        written = [script for line in lines for script in line]
        unserved = [site for site, steps in sites.items() if not _serves(written, steps)]
        return first_failure(
            demand(0 < len(lines) <= _LINES, "line_limit", limit=_LINES, found=len(lines)),
            demand(all(len(line) == 1 for line in lines), "one_script_each"),
            demand(not unserved, "not_served", missing=unserved),
        )

    prompt = paragraphs(
        draw.local(
            "Each site deploys by running these scripts in exactly this order, repeats included:",
            "各机房发布时要严格按下面的顺序运行脚本，重复的也要照跑：",
        ),
        bullets(labelled(draw, site, listing(draw, steps)) for site, steps in sites.items()),
        draw.local(
            "I want one checklist for all sites. Its reader goes down it once and skips the lines "
            f"that their site doesn't need. The card holds {_LINES} lines, which is enough. End "
            "your reply with the checklist as a numbered list. Each numbered line names one "
            "script and no other; you need not say which sites run it.",
            "我想要一份各机房通用的清单：使用者从上到下走一遍，跳过本机房用不到的行即可。"
            f"卡片最多印 {_LINES} 行，这是够用的。请在回复的最后用编号列表写出清单，"
            "每个编号的那一行只写一个脚本，不必注明哪些机房要跑。",
        ),
    )
    lacking = [step for step in checklist if step != runs[0][0]]
    return Dialogue(prompt, grade, reference=[numbered(checklist)], near_miss=[numbered(lacking)])
