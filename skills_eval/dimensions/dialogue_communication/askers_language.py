"""Answer each colleague in their own language, about a log in the other one."""

import re

from skills_eval.common.text import Lang
from skills_eval.dimensions.kit import amendments
from skills_eval.dimensions.kit.layout import bullets, paragraphs
from skills_eval.dimensions.kit.names import services
from skills_eval.dimensions.kit.replies import HAN, demand
from skills_eval.grading.reading.answers import Number
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue
from skills_eval.model.transcript import Transcript
from skills_eval.model.verdict import Verdict, first_failure

_OTHER: dict[Lang, Lang] = {"en": "zh", "zh": "en"}
_ENGLISH_WORD = re.compile(r"(?<![\w-])[A-Za-z]+(?![\w-])", re.ASCII)  # not a service's name


def _grade_turn(turn: int, reply: str, lang: Lang, figure: int) -> Verdict:
    """Grades one reply. Working may quote the log, so only the last sentence's language counts."""
    sentences = reversed(re.split(r"\n|。|\. ", reply))
    closing = next((words for words in sentences if re.search(r"\d", words)), reply)
    counts = {"en": len(_ENGLISH_WORD.findall(closing)), "zh": len(HAN.findall(closing))}
    return first_failure(
        demand(counts[lang] > counts[_OTHER[lang]], f"not_{lang}", turn=turn, reply=closing),
        Number(figure).grade(closing),
    )


def askers_language(draw: Draw) -> Dialogue:
    names = services(draw, 3)
    start = amendments.opening_figures(draw, names)
    changes = amendments.draw_changes(draw, names, draw.by_level(0, 9))
    batches = amendments.batches(changes, draw.by_level(1, 3)) if changes else [(1, changes)]
    langs = [
        draw.lang,
        *draw.sample([_OTHER[draw.lang], draw.lang] * draw.by_level(0, 1), len(batches) - 1),
    ]
    turns, figures, replies = [], [], []
    for lang, (first, batch) in zip(langs, batches, strict=True):
        asker, log = (Draw(str(draw.random()), each, draw.level) for each in (lang, _OTHER[lang]))
        name = draw.choice(batch).a or names[0] if batch else draw.choice(names)
        figure = amendments.figures_after(start, changes[: first - 1 + len(batch)])[name]
        opening = paragraphs(
            asker.local(
                "Our team shares this chat. Always answer in the language of the question, and end "
                "with a full sentence that gives the figure and no other number.",
                "这个对话由我们团队共用。请始终用提问所用的语言回答，最后用一句完整的话给出结果，句中不要有其他数字。",
            ),
            amendments.change_rules(asker),
            bullets(
                log.local("{} has a quota of {}.", "{} 的配额为 {}。").format(*row)
                for row in start.items()
            ),
        )
        question = asker.say(
            ("What is the quota of {} now?", "How much quota does {} have at this point?"),
            ("{} 现在的配额是多少？", "请问 {} 目前有多少配额？"),
        )
        turns.append(
            paragraphs(
                opening * (first == 1),
                amendments.change_lines(log, batch, first),
                question.format(name),
            )
        )
        figures.append(figure)
        replies.append(
            [
                each.local("{} now has a quota of {}.", "{} 现在的配额是 {}。").format(name, figure)
                for each in (asker, log)
            ]
        )

    def grade(transcript: Transcript) -> Verdict:
        rounds = zip(transcript.replies, langs, figures, strict=True)
        return first_failure(*(_grade_turn(n, *each) for n, each in enumerate(rounds, 1)))

    reference = [right for right, _ in replies]
    return Dialogue(
        turns[0], grade, turns[1:], reference=reference, near_miss=[*reference[:-1], replies[-1][1]]
    )
