"""Builds a pile of office documents: policies with their superseded versions, and notes."""

from dataclasses import dataclass
from datetime import date, timedelta

from skills_eval.dimensions.kit import names
from skills_eval.dimensions.kit.layout import paragraphs
from skills_eval.model.dimension import Draw

# A file name, and then a title and a rule in each language.
_POLICIES = (
    ("hotels", "Hotels", "A night may cost up to ${}.", "住宿", "每晚最多报销 {} 元。"),
    ("meals", "Client meals", "A meal may cost up to ${}.", "招待", "每餐最多报销 {} 元。"),
    ("gifts", "Gifts", "Declare any gift above ${}.", "礼品", "价值超过 {} 元的礼品必须申报。"),
    ("training", "Training", "We pay up to ${} a course.", "培训", "每门课程最多资助 {} 元。"),
    ("equipment", "Equipment", "Orders above ${} need approval.", "设备", "超过 {} 元须审批。"),
    ("taxis", "Taxis", "We refund up to ${} a month.", "打车", "每月最多报销 {} 元。"),
    ("books", "Books", "We refund up to ${} a year.", "图书", "每年最多报销 {} 元。"),
)
_CLAUSES = (
    (
        "This applies to all staff, including those on probation.",
        "Keep the original receipts, as Finance may ask for them.",
        "Ask your team lead if you are unsure whether this applies.",
        "Any exception must be agreed in writing beforehand.",
    ),
    (
        "本规定适用于全体员工，包括试用期员工。",
        "请保留原始票据，财务可能抽查。",
        "不确定是否适用时，请先询问直属主管。",
        "如需例外处理，须事先取得书面同意。",
    ),
)


@dataclass(frozen=True, slots=True)
class Policy:
    """The version that is in force."""

    name: str
    title: str
    path: str
    limit: int


@dataclass(frozen=True, slots=True)
class Documents:
    files: dict[str, str]  # under policies/ and notes/
    policies: list[Policy]


def _version(draw: Draw, title: str, rule: str, issued: date, successor: str) -> str:
    status = (
        draw.local(f"Status: superseded by {successor}", f"状态：已废止，由 {successor} 取代")
        if successor
        else draw.local("Status: in force", "状态：现行有效")
    )
    clauses = draw.sample(draw.local(*_CLAUSES), 2)
    heading = draw.local(f"# Policy: {title}\n\nIssued: ", f"# {title}管理规定\n\n发布日期：")
    return paragraphs(f"{heading}{issued}\n{status}", rule, *clauses) + "\n"


def _note(draw: Draw, title: str, day: date) -> str:
    (one, other), wish = names.people(draw, 2), draw.randrange(105, 995, 10)
    return draw.local(
        f"# Team meeting, {day}\n\n{one} suggested ${wish} as the limit in the {title} policy. "
        f"{other} wants to see last year's spending first. Nothing was decided.\n",
        f"# 例会纪要（{day}）\n\n{one}建议把{title}规定的限额改为 {wish} 元，"
        f"{other}希望先看看去年的支出。会上没有做出决定。\n",
    )


def documents(draw: Draw, count: int = 5) -> Documents:
    """Returns up to 7 policies, each in two or three versions, and notes that decide nothing."""
    files, policies = {}, []
    for name, *wordings in draw.sample(_POLICIES, count):
        title, rule = draw.local(wordings[:2], wordings[2:])
        limits = draw.sample(range(100, 1000, 10), draw.randint(2, 3))
        paths = [f"{name}-v{number}.md" for number in range(1, len(limits) + 1)]
        day = date(2022, 1, 1)
        for limit, path, successor in zip(limits, paths, [*paths[1:], ""], strict=True):
            day += timedelta(draw.randint(90, 400))
            files[f"policies/{path}"] = _version(draw, title, rule.format(limit), day, successor)
        policies.append(Policy(name, title, f"policies/{paths[-1]}", limits[-1]))
        day += timedelta(draw.randint(10, 90))
        files[f"notes/meeting-{day}.md"] = _note(draw, title, day)
    return Documents(files, policies)
