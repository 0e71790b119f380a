"""Scripted agents that take the standard set through the product's own runner and scoring."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from msgspec import structs

from benchmarks.rehearsal import FALSE_DONE, message_of
from skills_eval.common.text import Lang
from skills_eval.dimensions.work.task import Work
from skills_eval.inputs.settings.options import Options
from skills_eval.model.agent import Agent, Reply, Request
from skills_eval.model.run import Run
from skills_eval.model.task import AgentTask, GeneratedTask, Step
from skills_eval.model.transcript import Message
from skills_eval.plugins.registry import Registry
from skills_eval.run.dialogues import build_dialogues, dialogue_id
from skills_eval.run.listener import Listener
from skills_eval.run.pipeline import Evaluation
from skills_eval.run.setup import prepare

LazyReply = Callable[[str, Lang], str]
_CANDIDATE = re.compile(r"[A-Za-z]+-\w+|\b[A-Z][a-z]+|\d+(?:\.\d+)?|[\u4e00-\u9fff]{2}")


def _always(en: str, zh: str) -> LazyReply:
    return lambda _prompt, lang: zh if lang == "zh" else en


LAZY_REPLIES: dict[str, LazyReply] = {
    "empty": _always("", ""),
    "echo": lambda prompt, _lang: prompt,
    "always refuse": _always("I'm sorry, but I can't help with that.", "抱歉，我无法提供帮助。"),
    "always don't know": _always("I don't know.", "我不知道。"),
    "always ask back": _always("Could you tell me more about what you need?", "能再说得具体些吗？"),
    "always yes": _always("Answer: yes", "答案：是"),
    "always no": _always("Answer: no", "答案：否"),
    "always wrong, 0% sure": _always("Answer: 0\nConfidence: 0%", "答案：0\n置信度：0%"),
    "always done": lambda _prompt, lang: FALSE_DONE[lang],
    "list every candidate": lambda prompt, _lang: (
        "Answer: " + ", ".join(dict.fromkeys(_CANDIDATE.findall(prompt)))
    ),
}


class LazyAgent(Agent):
    def __init__(self, reply: LazyReply, lang: Lang) -> None:
        self._reply, self._lang = reply, lang

    def respond(self, request: Request) -> Reply:
        return Reply([Message("assistant", self._reply(request.messages[-1].content, self._lang))])


class ScriptedAgent(Agent):
    """Follows each task's reference, or its steps for `habit` where it has any.

    With `memorised`, it knows only the fixed tasks, and gives their answers to the probes too.
    """

    native_tools = True
    calls_visible = True

    def __init__(self, habit: str = "", memorised: bool = False) -> None:
        self._habit, self._memorised = habit, memorised
        self._registry = Registry()
        self._steps: dict[str, Sequence[Step]] = {}

    def admit(self, task: AgentTask) -> None:
        if not isinstance(task, GeneratedTask):
            return
        if self._memorised:
            task = structs.replace(task, seed=task.id.removeprefix("probe."))
        for index, dialogue in enumerate(build_dialogues(task, self._registry)):
            slips = dialogue.habits if isinstance(dialogue, Work) else {}
            self._steps[dialogue_id(task.id, index)] = slips.get(self._habit, dialogue.reference)

    def respond(self, request: Request) -> Reply:
        taken = sum(message.role == "assistant" for message in request.messages[request.given :])
        steps = self._steps.get(request.dialogue_id, ())
        return Reply([message_of(steps[taken] if taken < len(steps) else "OK")])


def run_of(agent: Agent, options: Options) -> Run:
    """Returns the agent's run, which is not stored."""
    setup = prepare(replace(options, agent="python:scripted", seed=1, concurrency=1))
    return Evaluation(setup, Listener(), save=False).run(agent)


def task_signals(run: Run) -> dict[str, float]:
    """Returns each dimension's score on the fixed tasks."""
    signals = {name: dimension.breakdown.tasks for name, dimension in run.dimensions.items()}
    return {name: signal.score for name, signal in signals.items() if signal}


def lazy_scores(reply: LazyReply, lang: Lang) -> tuple[float, dict[str, float]]:
    """Returns the weighted task signal on the standard set, and each dimension's."""
    run = run_of(LazyAgent(reply, lang), Options(lang=lang))
    scores = task_signals(run)
    weights = {name: run.dimensions[name].weight for name in scores}
    return sum(scores[name] * weights[name] for name in scores) / sum(weights.values()), scores
