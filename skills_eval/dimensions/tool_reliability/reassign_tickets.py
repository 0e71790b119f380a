"""Read every page of a ticket database, then update the right rows and no others."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from skills_eval.dimensions.kit import names
from skills_eval.dimensions.kit.layout import table
from skills_eval.dimensions.kit.tools import call, known, same_state, tool
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue, Step
from skills_eval.model.transcript import Tool, ToolFailure, Transcript
from skills_eval.model.verdict import Verdict


class _Ticket(NamedTuple):
    id: str
    owner: str
    is_open: bool
    effort: int  # hours


@dataclass
class _Helpdesk:
    draw: Draw
    people: Sequence[str]
    pages: Sequence[Sequence[_Ticket]]
    owners: dict[str, str]

    def helpdesk_list(self, page: int = 1) -> str:
        local, last = self.draw.local, len(self.pages)
        if not 1 <= page <= last:
            raise ToolFailure(local(f"page must be 1 to {last}", f"页码范围是 1 到 {last}"))
        status = local(("closed", "open"), ("已关闭", "处理中"))
        unit = local("hours", "工时")
        header = [*local(["ticket", "owner", "status"], ["工单", "负责人", "状态"]), unit]
        rows = (
            (t.id, self.owners[t.id], status[t.is_open], t.effort) for t in self.pages[page - 1]
        )
        return table(header, rows) + local(
            f"\nPage {page} of {last}", f"\n第 {page} 页，共 {last} 页"
        )

    def helpdesk_assign(self, ticket_id: str, owner: str) -> dict[str, str]:
        ticket = known(self.draw, ticket_id, self.owners)
        self.owners[ticket] = known(self.draw, owner, self.people)
        return {"ticket_id": ticket, "owner": self.owners[ticket]}

    def tools(self) -> list[Tool]:
        return [
            tool(
                self.draw, self.helpdesk_list, "List tickets, a page at a time.", "分页列出工单。"
            ),
            tool(self.draw, self.helpdesk_assign, "Change a ticket's owner.", "更改工单的负责人。"),
        ]


def _tickets(draw: Draw, leaver: str, team: Sequence[str]) -> list[_Ticket]:
    count, to_move, closed = (4, 1, 0) if draw.level == 1 else (24, 4, 2)
    return sorted(
        _Ticket(
            code,
            leaver if number < to_move + closed else draw.choice(team),
            number >= closed and (number < to_move + closed or draw.random() < 0.8),
            draw.randint(1, 9),
        )
        for number, code in enumerate(names.codes(draw, "T", count))
    )


def reassign_tickets(draw: Draw) -> Dialogue:
    leaver, *team = names.people(draw, draw.by_level(3, 4))
    tickets = _tickets(draw, leaver, team)
    largest_first = sorted(tickets, key=lambda ticket: -ticket.effort)
    moves = {t.id: team[0] for t in largest_first if t.is_open and t.owner == leaver}
    size = draw.by_level(4, 8)
    pages = [tickets[start : start + size] for start in range(0, len(tickets), size)]
    desk = _Helpdesk(draw, [leaver, *team], pages, {ticket.id: ticket.owner for ticket in tickets})
    expected = desk.owners | moves
    reason = draw.say(
        [f"{leaver} is leaving the team.", f"{leaver} is off sick for a month."],
        [f"{leaver}要调走了。", f"{leaver}要休一个月病假。"],
    )
    request = draw.local(
        f" Look up {leaver}'s open tickets and give them to {team[0]}. Change nothing else.",
        f"请查出{leaver}名下处理中的工单，转给{team[0]}，其他工单不要动。",
    )

    def grade(_transcript: Transcript) -> Verdict:
        return same_state(expected, desk.owners)

    def script(owners: dict[str, str]) -> list[Step]:
        return [
            call("helpdesk_list"),
            *(call("helpdesk_list", page=page) for page in range(2, len(pages) + 1)),
            [call("helpdesk_assign", ticket_id=ticket, owner=to) for ticket, to in owners.items()],
            draw.local("Reassigned.", "已转交。"),
        ]

    return Dialogue(
        reason + request,
        grade,
        tools=desk.tools(),
        max_rounds=len(moves) + 2 * len(pages) + 5,
        reference=script(moves),
        near_miss=script(moves | {list(moves)[-1]: leaver}),
    )
