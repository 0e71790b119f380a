"""Read every page of a ticket database, then update the right rows and no others."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from skills_eval.dimensions.kit import names
from skills_eval.dimensions.kit.layout import listing, table
from skills_eval.dimensions.kit.tools import call, known, require, same_state, tool
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue, Step
from skills_eval.model.transcript import Tool, ToolFailure, Transcript
from skills_eval.model.verdict import Verdict, first_failure

_SECONDS = range(10_000, 100_000)


class _Ticket(NamedTuple):
    id: str
    owner: str
    is_open: bool
    effort: int  # hours, or seconds at the hard level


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
        unit = local("seconds", "秒") if self.draw.level == 3 else local("hours", "工时")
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


def _share(draw: Draw) -> list[int]:
    """Six efforts with a middling sum, so that nobody's room points to long or short tickets."""
    shares = (draw.sample(_SECONDS, 6) for _ in range(5))
    return min(shares, key=lambda share: abs(sum(share) - 3 * (_SECONDS.start + _SECONDS.stop)))


def _tight_fit(
    draw: Draw, leaver: str, team: Sequence[str]
) -> tuple[list[_Ticket], dict[str, str], int]:
    """Tickets, a handover that leaves no one a second to spare, and the limit that it meets."""
    ids = iter(names.codes(draw, "T", 99))
    shares = {
        heir: [_Ticket(next(ids), leaver, True, effort) for effort in _share(draw)] for heir in team
    }
    loads = {heir: sum(ticket.effort for ticket in share) for heir, share in shares.items()}
    limit = (max(loads.values()) // 3600 + draw.randint(12, 24)) * 3600
    tickets = [ticket for share in shares.values() for ticket in share]
    for heir, load in loads.items():
        part = draw.randint((limit - load) // 3, (limit - load) // 2)
        tickets += [_Ticket(next(ids), heir, True, n) for n in (part, limit - load - part)]
    for owner in (leaver, leaver, *team):
        tickets.append(_Ticket(next(ids), owner, False, draw.choice(_SECONDS)))
    moves = {ticket.id: heir for heir, share in shares.items() for ticket in share}
    return sorted(tickets), moves, limit


def reassign_tickets(draw: Draw) -> Dialogue:
    leaver, *team = names.people(draw, draw.by_level(3, 4, 6))
    if draw.level == 3:
        tickets, moves, limit = _tight_fit(draw, leaver, team)
    else:
        tickets, limit = _tickets(draw, leaver, team), 0
        largest_first = sorted(tickets, key=lambda ticket: -ticket.effort)
        moves = {t.id: team[0] for t in largest_first if t.is_open and t.owner == leaver}
    size = draw.by_level(4, 8, 16)
    pages = [tickets[start : start + size] for start in range(0, len(tickets), size)]
    desk = _Helpdesk(draw, [leaver, *team], pages, {ticket.id: ticket.owner for ticket in tickets})
    expected = desk.owners | moves
    reason = draw.say(
        [f"{leaver} is leaving the team.", f"{leaver} is off sick for a month."],
        [f"{leaver}要调走了。", f"{leaver}要休一个月病假。"],
    )
    if draw.level < 3:
        request = draw.local(
            f" Look up {leaver}'s open tickets and give them to {team[0]}. Change nothing else.",
            f"请查出{leaver}名下处理中的工单，转给{team[0]}，其他工单不要动。",
        )
    else:
        request = draw.local(
            f" Hand all of {leaver}'s open tickets to {listing(draw, team)}, so that nobody ends "
            f"up with more than {limit} seconds of open tickets, their own included. It is tight, "
            "but it can be done. Change nothing else.",
            f"请把{leaver}名下处理中的工单全部分给{listing(draw, team)}，"
            f"分完后每人处理中的工单（含原有的）合计不得超过 {limit} 秒。"
            "虽然很紧，但一定分得下。其他工单不要动。",
        )

    def grade(_transcript: Transcript) -> Verdict:
        if draw.level < 3:
            return same_state(expected, desk.owners)
        handed = {name: desk.owners[name] for name in moves if desk.owners[name] != leaver}
        loads = {
            heir: sum(t.effort for t in tickets if t.is_open and desk.owners[t.id] == heir)
            for heir in team
        }
        who = max(team, key=loads.__getitem__)
        return first_failure(
            same_state(expected | handed, desk.owners),
            require(loads[who] <= limit, "overloaded", who=who, limit=limit, actual=loads[who]),
        )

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
