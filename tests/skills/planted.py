"""Planted skills, and a scripted model that chooses among them by the words of a request."""

import json
import re

from skills_eval.model.transcript import ToolCall

# Each skill's name says what it does to the cases. The model knows only half of the answers.
BODIES = {
    "helpful": "RULE: the code is RIGHT.",
    "useless": "Be careful.",
    "harmful": "RULE: the code is WRONG.",
    "silent": "RULE: the code is RIGHT.",
}
VERDICTS = {
    "helpful": ("keep", "Keep it: `helpful` raises the score by 50 points."),
    "useless": ("no_difference", "`useless` makes no measurable difference on these cases."),
    "harmful": ("hurts", "It hurts: `harmful` lowers the score by 50 points."),
    "silent": (
        "fix_description",
        "Fix its description: `silent` missed 100% of the requests that it is for, "
        "and `rival` took its place.",
    ),
}


def write_skill(folder, description, body="Be careful.", **evals):
    (folder / "evals").mkdir(parents=True, exist_ok=True)
    header = f"name: {folder.name}\ndescription: {description}"
    (folder / "SKILL.md").write_text(f"---\n{header}\n---\n{body}\n", encoding="utf-8")
    for name, content in evals.items():
        (folder / f"evals/{name}.json").write_text(json.dumps(content))
    return folder


def plant(root, name):
    """Writes a skill with an easy case, a hard one, and a request of each kind."""
    topic = "RIVALRY" if name == "silent" else name.upper()
    cases = [
        {"id": level, "input": f"ASK {topic} {level}", "expected": "RIGHT"}
        | {"checks": [{"type": "skill_used", "value": name}]}
        for level in ("easy", "hard")
    ]
    queries = [
        {"query": f"ASK {topic} something", "should_trigger": True},
        {"query": "ASK NOTHING else", "should_trigger": False},
    ]
    description = f"Use it for TOPIC-{name.upper()}."
    return write_skill(root / name, description, BODIES[name], cases=cases, eval_queries=queries)


def plant_rival(root):
    return write_skill(root / "rival", "Use it for TOPIC-RIVALRY.")


def read_file(path):
    return ToolCall("read_file", {"path": path})


def _listed(name, prompt):
    """Returns the skill's path in the prompt, or its name where only that is listed."""
    if not (path := re.search(rf"([^\s>(`]*)(/{name}/SKILL\.md)", prompt)):
        return name if f"\n- {name}: " in prompt else None
    roots = dict(re.findall(r"`(r\d+)` = `(.*)`", prompt))  # Codex shortens its paths
    return roots.get(path[1], path[1]) + path[2]


def chooser(read=read_file):
    """Returns a script that reads the skill for the topic, if it is listed, and obeys it."""

    def script(call):
        topic, level = re.findall(r"ASK ([A-Z]+) (\w+)", call.text)[-1]
        name = "rival" if topic == "RIVALRY" else topic.lower()
        if not call.results and (listed := _listed(name, call.text)):
            return read(listed)
        rule = re.search(r"RULE: the code is (\w+)", call.text)
        return rule[1] if rule else "RIGHT" if level == "easy" else "UNKNOWN"

    return script
