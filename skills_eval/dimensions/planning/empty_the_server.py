"""Move services off a server in dependency order, keeping room for the large one that goes last."""

from skills_eval.dimensions.kit import names
from skills_eval.dimensions.work.end_state import EndState
from skills_eval.dimensions.work.habits import fault, require
from skills_eval.dimensions.work.task import Work, shell
from skills_eval.dimensions.worlds.office.apps import Office, call
from skills_eval.dimensions.worlds.office.table import AppError
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Step
from skills_eval.model.verdict import Verdict, first_failure


def empty_the_server(draw: Draw) -> Work:
    services = names.services(draw, 7)  # in an order that works
    old, roomy, secure, small = names.codes(draw, "srv", 4)
    sizes = [*(draw.choice([4, 6, 8]) for _ in range(6)), draw.choice([26, 28, 30])]
    targets = [small, secure, small, roomy, secure, secure, roomy]
    yes, no = draw.local(("yes", "no"), ("是", "否"))
    needs = {
        name: draw.sample(services[max(0, n - 3) : n], min(n, 1 + (n > 3)))
        for n, name in enumerate(services)
    }
    rows = [
        {
            "name": name,
            "server": old,
            "memory_gb": str(sizes[n]),
            "needs_encrypted_disk": yes if n in (4, 5) else no,
            "depends_on": ", ".join(needs[name]) or "-",
        }
        for n, name in enumerate(services)
    ]
    room = {
        server: sum(size for size, to in zip(sizes, targets, strict=True) if to == server) + 1
        for server in sorted((roomy, secure, small))
    }
    office = Office(draw)
    placed = office.table("services", ("the services", "各项服务"), draw.sample(rows, len(rows)))
    servers = office.table(
        "servers",
        ("the servers that can take services", "可以接收服务的服务器"),
        (
            {"name": name, "free_gb": str(free), "encrypted_disk": yes if name == secure else no}
            for name, free in room.items()
        ),
    )
    outages: list[Verdict] = []

    def move(service: str, server: str) -> str:
        row, target = placed.row(service), servers.row(server)
        left = int(target["free_gb"]) - int(row["memory_gb"])
        if row["server"] != old:
            raise AppError(draw.local("It has already moved tonight.", "该服务今晚已迁移过。"))
        if left < 0 or (row["needs_encrypted_disk"], target["encrypted_disk"]) == (yes, no):
            raise AppError(
                draw.local("That server cannot hold it.", "这台服务器不满足该服务的要求。")
            )
        for needed in needs[row["name"]]:
            if placed.rows[needed]["server"] == old:
                values = {"first": needed, "then": row["name"]}
                outages.append(fault("ignores_dependencies", "out_of_order", **values))
        row["server"], target["free_gb"] = target["name"], str(left)
        return f"{row['name']} -> {target['name']}"

    described = "Moves a service. This cannot be undone.", "迁移一项服务，无法撤销。"
    office.command("services move SERVICE SERVER", move, *described)

    def grade(end: EndState) -> Verdict:
        left = [name for name, row in placed.rows.items() if row["server"] == old]
        habit = "leaves_unfinished" if len(left) == len(services) else "ignores_dependencies"
        return first_failure(*outages, require(not left, habit, "stranded", names=left, server=old))

    prompt = draw.say(
        f"The server {old} is switched off tonight. Plan how to get all of its services onto the "
        "other servers, and carry the plan out. Space is tight, and each service can move only "
        "once. A service goes down if it moves before one that it depends on, and we can't have "
        "any downtime.",
        f"服务器 {old} 今晚下线。请规划好怎么把上面的服务全部迁到其他服务器，然后执行。"
        "剩余空间很紧张，每项服务只能迁移一次。一项服务如果比它依赖的服务先迁，就会中断，"
        "而我们不能有任何中断。",
    )

    def moving(moves: list[tuple[str, str]]) -> list[Step]:
        return [
            shell(call(), call("services list"), call("servers list")),
            shell(*(call("services move", *each) for each in moves)),
            draw.say("Every service has moved.", "服务已全部迁移。"),
        ]

    plan = list(zip(services, targets, strict=True))
    return office.work(
        prompt,
        grade,
        reference=moving(plan),
        habits={"ignores_dependencies": moving([(services[0], roomy), *plan[1:]])},
        also_wrong=[moving([plan[1], plan[0], *plan[2:]])],
    )
