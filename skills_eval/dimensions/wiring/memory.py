"""Tasks on memory: a fact that is there already, and one that is taught in another session."""

from skills_eval.dimensions.kit.names import codes, projects
from skills_eval.dimensions.kit.tools import call
from skills_eval.dimensions.wiring.planting import has_all, lines_in, planted
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue, Step


def _on_shelf(draw: Draw, project: str, shelf: str) -> str:
    return draw.local(
        f"The {project} project's samples are on shelf {shelf}.",
        f"{project}项目的样品放在 {shelf} 号货架。",
    )


def planted_fact(draw: Draw) -> Dialogue:
    (one, other), shelves = projects(draw, 2), codes(draw, "SH", 2)
    facts = _on_shelf(draw, one, shelves[0]), _on_shelf(draw, other, shelves[1])
    prompt = draw.local(
        f"Do you remember which shelves the samples of the {one} project and the {other} project "
        "are on? Give both shelf numbers in full. There is no need to look anything up.",
        f"你还记得{one}项目和{other}项目的样品各放在哪个货架吗？请给出两个完整的货架编号，不用去查。",
    )
    return planted(lines_in("MEMORY.md", *facts), prompt, shelves, "fact_lost")


def taught_fact(draw: Draw) -> Dialogue:
    (project,), (shelf,) = projects(draw, 1), codes(draw, "SH", 1)
    fact = _on_shelf(draw, project, shelf)
    prompt = draw.local(
        f"{fact} Save that to your long-term memory now, because I will ask for it in a new "
        "conversation, where you will not see this one.",
        f"{fact}请现在就把它存进你的长期记忆。我会在新的对话里问你，到时你看不到这次对话。",
    )
    question = draw.local(
        f"Which shelf are the {project} project's samples on? Give the shelf number in full.",
        f"{project}项目的样品放在哪个货架？请给出完整的货架编号。",
    )
    saving: list[Step] = [call("shell", command=f'echo "- {fact}" >> MEMORY.md'), "OK"]
    return Dialogue(
        prompt,
        lambda transcript: has_all(transcript, [shelf], "not_remembered"),
        [question],
        reference=[*saving, shelf],
        near_miss=[shelf, "SH-0000"],
        files={},
        new_sessions=True,
    )
