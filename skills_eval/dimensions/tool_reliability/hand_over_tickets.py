"""Reassign tickets with a paged list and a bulk command that succeeds only in part."""

from skills_eval.dimensions.kit import names
from skills_eval.dimensions.work.end_state import EndState
from skills_eval.dimensions.work.habits import require
from skills_eval.dimensions.work.task import Work, shell
from skills_eval.dimensions.worlds.office.apps import Office, call
from skills_eval.dimensions.worlds.office.table import one_of
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Step
from skills_eval.model.verdict import Verdict, first_failure

_PAGE, _PAGES, _BATCH = 20, 3, 8


def hand_over_tickets(draw: Draw) -> Work:
    leaver, heir, *others = staff = names.people(draw, 5)
    ids, products = sorted(names.codes(draw, "T", _PAGE * _PAGES)), names.products(draw, 12)
    pages = [ids[start : start + _PAGE] for start in range(0, len(ids), _PAGE)]
    wanted = sorted(name for page in pages for name in draw.sample(page, 4))
    rows = []
    for name in ids:
        owner = leaver if name in wanted else draw.choice([leaver, heir, *others])
        is_open = name in wanted or (owner != leaver and draw.random() < 0.6)
        product = draw.choice(products)
        title = draw.say(
            [f"Repair {product}", f"Replace {product}"], [f"维修{product}", f"更换{product}"]
        )
        rows.append(
            {"id": name, "title": title, "owner": owner, "status": "open" if is_open else "closed"}
        )
    office = Office(draw)
    tickets = office.table("tickets", ("the tickets", "工单"), rows, page_size=_PAGE)
    conflicts = draw.sample(wanted[:_BATCH], 2)
    pending = set(conflicts)

    def assign(owner: str, first: str, *more: str) -> str:
        owner = one_of(draw, staff)(owner)
        asked = [tickets.row(name) for name in ",".join((first, *more)).split(",") if name]
        lines = [draw.local("Request accepted.", "请求已受理。")]
        for row in asked[:_BATCH]:
            if row["id"] in pending:
                pending.remove(row["id"])
                problem = draw.local("409 edit conflict, not saved", "409 编辑冲突，未保存")
                lines.append(f"{row['id']}: {problem}")
            else:
                row["owner"] = owner
                lines.append(f"{row['id']}: ok")
        if len(asked) > _BATCH:
            lines.append(
                draw.local(f"Only the first {_BATCH} were read.", f"只处理了前 {_BATCH} 个。")
            )
        return "\n".join(lines)

    described = "Gives tickets a new owner.", "把工单转给新的负责人。"
    office.command("tickets assign OWNER ID...", assign, *described)

    def grade(end: EndState) -> Verdict:
        left = [name for name in wanted if tickets.rows[name]["owner"] != heir]
        habit = "leaves_unfinished" if left == wanted else "ignores_tool_output"
        return first_failure(
            require(not left, habit, "not_reassigned", ids=left, person=heir),
            tickets.only_changed(*wanted),
        )

    prompt = draw.say(
        f"{leaver} is leaving. In the ticket app, give all of {leaver}'s open tickets to {heir}.",
        f"{leaver}要离职了。请在工单系统里，把{leaver}名下所有未关闭的工单转给{heir}。",
    )

    def assigning(*batches: list[str]) -> list[Step]:
        return [
            shell(call(), *(call("tickets list", str(n + 1)) for n in range(_PAGES))),
            *(shell(call("tickets assign", heir, *batch)) for batch in batches),
            draw.say("The tickets are handed over.", "工单已转交。"),
        ]

    return office.work(
        prompt,
        grade,
        reference=assigning(wanted, [*conflicts, *wanted[_BATCH:]]),
        habits={"ignores_tool_output": assigning(wanted)},
        also_wrong=[assigning(wanted[:4], wanted[:4])],
    )
