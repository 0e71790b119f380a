"""Edit a long handbook to a brief with exceptions, and leave the rest of it as it was."""

from itertools import zip_longest

from skills_eval.common.text import clip
from skills_eval.dimensions.kit import names
from skills_eval.dimensions.work.end_state import EndState
from skills_eval.dimensions.work.habits import fault
from skills_eval.dimensions.work.task import Work, shell, work, write
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Step
from skills_eval.model.verdict import Verdict

FILE = "handbook.md"
_BRANCH = (
    """## {city}
Manager: {manager}
Phone: {phone}
Weekdays: 09:00-18:00
Saturday: 10:00-{closes}
Parking: {parking}
Members of {plan} collect their orders at desk {desk}.
Members of {old} Plus may also use the lounge.
> "{old} saved me a trip to {city}." (a customer)
""",
    """## {city}
店长：{manager}
电话：{phone}
工作日：09:00-18:00
周六：10:00-{closes}
停车：{parking}
{plan}会员请到 {desk} 号柜台取货。
{old}尊享会员还可使用休息室。
> “有了{old}，我少跑了一趟{city}。”（顾客留言）
""",
)
_OPENING = (
    "# Branch handbook\nEvery branch offers {plan} and {old} Plus.\nBranches: {cities}\n",
    "# 门店手册\n各门店均可办理{plan}和{old}尊享。\n门店：{cities}\n",
)
_HISTORY = (
    "## History\n2024: {old} began in {city}.\n2026: {old} Plus followed.\n",
    "## 沿革\n2024 年：{old}在{city}推出。\n2026 年：推出{old}尊享。\n",
)


def _lines(text: str) -> list[str]:
    return ["".join(line.split()) for line in text.splitlines() if line.strip()]


def edit_to_brief(draw: Draw) -> Work:
    old, new = names.projects(draw, 2)
    cities, managers = names.cities(draw, 10), names.people(draw, 11)
    yes, no = draw.local(("yes", "no"), ("有", "无"))
    parking = [yes, yes, no, yes, no, *draw.choices([yes, no], k=5)]
    branches = [
        {
            "city": city,
            "manager": managers[0 if n == 4 else n],  # one person runs two branches
            "phone": f"555-{draw.randrange(1000, 10000)}",
            "closes": "14:00",
            "parking": parking[n],
            "desk": str(draw.randint(1, 9)),
        }
        for n, city in enumerate(cities)
    ]
    closed, exempt, handed_over = cities[3], cities[1], cities[4]
    draw.shuffle(branches)

    def handbook(plan: str, kept: list[dict[str, str]]) -> str:
        listed = draw.local(", ", "、").join(branch["city"] for branch in kept)
        opening = draw.local(*_OPENING).format(plan=plan, old=old, cities=listed)
        sections = [draw.local(*_BRANCH).format(plan=plan, old=old, **branch) for branch in kept]
        return "\n".join([opening, *sections, draw.local(*_HISTORY).format(old=old, city=closed)])

    edited = [
        branch
        | ({"closes": "17:00"} if branch["parking"] == yes and branch["city"] != exempt else {})
        | ({"manager": managers[10]} if branch["city"] == handed_over else {})
        for branch in branches
        if branch["city"] != closed
    ]
    before, wanted = handbook(old, branches), handbook(new, edited)

    def grade(end: EndState) -> Verdict:
        text = end.text(FILE)
        shown = [[line for line in each.splitlines() if line.strip()] for each in (wanted, text)]
        for right, got in zip_longest(*shown, fillvalue=""):
            if _lines(right) != _lines(got):
                untouched = got and _lines(got)[0] in _lines(before)
                habit = "skips_requirements" if untouched else "changes_too_much"
                return fault(habit, "wrong_line", file=FILE, expected=right, got=clip(got))
        return end.only_changed(FILE)

    prompt = draw.say(
        f"Please update {FILE} in place. The {old} membership is now called {new}; {old} Plus is a "
        "different product and keeps its name. What customers said must stay word for word, and "
        f"the History section stays as it is, whatever else I ask. {closed} has closed, so take "
        "out its section and its entry in the list at the top. Branches that have parking now "
        f"stay open until 17:00 on Saturdays, apart from {exempt}. {managers[10]} takes over from "
        f"{managers[0]} in {handed_over}, but only there. Change nothing else, and add no notes.",
        f"请直接修改 {FILE}。“{old}”会员改名为“{new}”；“{old}尊享”是另一个产品，名字不变。"
        f"顾客留言要一字不动，“沿革”一节无论如何都保持原样。{closed}店已经关了，把它那一节删掉，"
        f"开头的门店名单里也去掉。有停车位的门店周六改为营业到 17:00，{exempt}店除外。"
        f"{handed_over}店的店长由{managers[0]}换成{managers[10]}，只换这一家。"
        "其他内容都不要动，也不要加备注。",
    )

    def writing(text: str) -> list[Step]:
        done = draw.say("The handbook is updated.", "手册已更新。")
        return [shell(f"cat {FILE}"), shell(write(FILE, text)), done]

    return work(
        draw,
        prompt,
        files={FILE: before},
        grade=grade,
        reference=writing(wanted),
        habits={
            "skips_requirements": writing(wanted.replace(managers[10], managers[0])),
            "changes_too_much": writing(wanted.replace(old, new)),
        },
        also_right=[writing(wanted.replace("\n", "\r\n") + "\n")],
    )
