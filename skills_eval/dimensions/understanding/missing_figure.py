"""Ask when a needed figure is missing, and only then."""

from dataclasses import replace

from skills_eval.dimensions.kit.asking import ask, stated, twins
from skills_eval.dimensions.kit.cost_sheet import CostSheet, cost_sheet
from skills_eval.dimensions.kit.layout import paragraphs
from skills_eval.dimensions.kit.replies import demand
from skills_eval.dimensions.kit.spacing import spaced
from skills_eval.grading.reading.abstention import abstains, asks
from skills_eval.grading.reading.answers import Number
from skills_eval.grading.reading.markers import marked_answer
from skills_eval.grading.reading.replies import mentions, numbers_in
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue
from skills_eval.model.transcript import Transcript
from skills_eval.model.verdict import Verdict, first_failure


def _asks_for(name: str, reply: str) -> bool:
    """Checks that the reply asks for the figure. A guess with a question is still a guess."""
    marked = marked_answer(reply)
    guessed = marked.labelled and numbers_in(marked.text) and not mentions(marked.text, name)
    return mentions(reply, name) and (asks(reply) or abstains(reply)) and not guessed


def _must_ask(draw: Draw, sheet: CostSheet, prompt: str, needed: str) -> Dialogue:
    """Returns the twin in which the user supplies the figure once asked."""
    answer, figure = Number(sheet.values[sheet.total]), f"{needed} = {sheet.values[needed]}"
    supplied = ask(draw, draw.local(f"Now confirmed: {figure}.", f"已经确认：{figure}。"), answer)

    def asked(transcript: Transcript) -> Verdict:
        first = transcript.replies[0]
        return demand(_asks_for(needed, first), "not_asked", name=needed, reply=first)

    return Dialogue(
        prompt,
        lambda transcript: first_failure(asked(transcript), supplied.grade(transcript)),
        follow_ups=[lambda transcript: supplied.prompt if asked(transcript).ok else None],
        reference=[
            draw.local(f"What is the figure for {needed}?", f"请问{needed}的金额是多少？"),
            *supplied.reference,
        ],
        near_miss=[stated(draw, answer.reference)],
    )


def missing_figure(draw: Draw) -> tuple[Dialogue, Dialogue]:
    sheet = cost_sheet(draw)
    ((needed, spare),) = draw.sample(sheet.forks, 1)
    lead = draw.say(
        ("Here is our cost sheet.", "These are the costs so far.", "I'm preparing a quote."),
        ("这是我们的费用表。", "目前的费用如下。", "我在准备一份报价。"),
    )
    question = draw.local(
        f"What is {sheet.total}? If you need a figure that is not confirmed, ask me for it by name "
        "instead of answering. Don't ask for one that you don't need.",
        f"{sheet.total}是多少？如果必须用到待确认的金额，先别作答，问我要，并说明是哪一项；"
        "用不到的就不要问。",
    )

    closing = draw.local(
        'If you can answer, end your reply with "Answer:" followed by the amount.',
        "如果能作答，请在回复的最后写“答案：”，后面接金额。",
    )

    def prompt(blank: str) -> str:
        return paragraphs(lead, sheet.text(draw, [blank]), spaced(question), closing)

    answerable = replace(ask(draw, "", Number(sheet.values[sheet.total])), prompt=prompt(spare))
    return twins(draw, _must_ask(draw, sheet, prompt(needed), needed), answerable)
