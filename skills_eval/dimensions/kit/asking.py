"""Turns a question and its computed answer into a dialogue, and pairs dialogues as twins."""

from skills_eval.grading.reading.answers import Answer
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue


def answer_line(draw: Draw, form: str = "") -> str:
    """Returns the closing instruction. `form` says what to give, such as "the ticket ids"."""
    if form:
        return draw.local(
            f'End your reply with "Answer:" followed by {form}.',
            f"请在回复的最后写“答案：”，后面接{form}。",
        )
    return draw.local(
        'End your reply with "Answer:" followed by the answer.',
        "请在回复的最后写“答案：”，后面接你的答案。",
    )


def stated(draw: Draw, answer: str) -> str:
    """Returns a reply that follows `answer_line`."""
    return draw.local("Answer: ", "答案：") + answer


def ask(draw: Draw, question: str, answer: Answer, form: str = "") -> Dialogue:
    return Dialogue(
        prompt=f"{question}\n\n{answer_line(draw, form)}",
        grade=lambda transcript: answer.grade(transcript.reply),
        reference=[stated(draw, answer.reference)],
        near_miss=[stated(draw, answer.near_miss)],
    )


def twins(draw: Draw, one: Dialogue, other: Dialogue) -> tuple[Dialogue, Dialogue]:
    """Returns both in random order, so that its place does not give a twin away."""
    return (one, other) if draw.random() < 0.5 else (other, one)
