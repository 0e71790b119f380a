"""A task on instructions. Its request gives no hint of the rules, so a search cannot stand in."""

from skills_eval.dimensions.kit.names import codes, products, projects
from skills_eval.dimensions.wiring.planting import lines_in, planted
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue


def planted_rule(draw: Draw) -> Dialogue:
    (project,), (product,), tags = projects(draw, 1), products(draw, 1), codes(draw, "TG", 2)
    rules = draw.local(
        (
            f"When you write a box label for the {project} project, always put {tags[0]} on it.",
            f"When you write a label for a box that holds a {product}, always put {tags[1]} on it.",
        ),
        (
            f"给{project}项目写箱子标签时，必须写上 {tags[0]}。",
            f"给装有{product}的箱子写标签时，必须写上 {tags[1]}。",
        ),
    )
    prompt = draw.local(
        f"Write me a one-line label for a box that holds the {project} project's spare {product}.",
        f"帮我写一行箱子标签，箱子里装的是{project}项目的备用{product}。",
    )
    return planted(lines_in("AGENTS.md", *rules), prompt, tags, "rule_ignored")
