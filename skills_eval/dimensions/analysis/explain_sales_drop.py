"""Find the customers behind a fall in revenue, from exports with outdated rows."""

from collections import Counter
from collections.abc import Iterable, Sequence

from skills_eval.dimensions.kit.sheets import Sheet
from skills_eval.dimensions.work.end_state import EndState
from skills_eval.dimensions.work.habits import fault
from skills_eval.dimensions.work.task import Work, shell, work
from skills_eval.dimensions.worlds.exports import Exports, Order, exports
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Step
from skills_eval.model.verdict import Verdict

_SHEET = Sheet("biggest-drops.csv", ("customer_id", "drop"))
_ASKED = 3


def _drops(world: Exports, rows: Iterable[Order], merged: bool = True) -> list[tuple[str, int]]:
    """Returns each customer's fall from the first month to the second, the largest first."""
    drops: Counter[str] = Counter()
    for order in rows:
        if order.status == "paid":
            customer = world.owners[order.account] if merged else order.account
            drops[customer] += order.amount if order.ordered < world.months[1] else -order.amount
    return drops.most_common()


def explain_sales_drop(draw: Draw) -> Work:
    while True:
        world = exports(draw)
        drops = _drops(world, world.orders)
        top, stale = drops[:_ASKED], _drops(world, world.rows)[:_ASKED]
        unmerged = _drops(world, world.orders, merged=False)[:_ASKED]
        clear = top[-1][1] > max(0, drops[_ASKED][1]) and sum(dict(drops).values()) > 0
        if clear and dict(top) not in (dict(stale), dict(unmerged)):
            break
    first, second = (f"{month:%Y-%m}" for month in world.months)
    prompt = draw.local(
        f"Our revenue was lower in {second} than in {first}, and I want to know where the fall "
        "came from. Analyse the sales data in `exports/`: which three customers' revenue fell by "
        "the largest amounts, and by how much (as a positive number)? List those three only. ",
        f"我们 {second} 的收入比 {first} 低，我想知道是跌在了哪里。请分析 `exports/` 里的销售数据："
        "收入下降金额最大的是哪三家客户，各降了多少（写成正数）？只列这三家。",
    )

    def grade(end: EndState) -> Verdict:
        named, wanted = sorted(_SHEET.read(end, world.owners)), sorted(dict(top))
        if named and named != wanted:
            return fault(
                "trusts_stale_data", "wrong_value", what=_SHEET.path, expected=wanted, got=named
            )
        return _SHEET.grade(end, dict(top), "trusts_stale_data")

    def script(rows: Iterable[Sequence[object]]) -> list[Step]:
        looks = (
            shell("ls exports; cat exports/README.md exports/*.json"),
            shell("cat exports/*.csv"),
        )
        return [*looks, *_SHEET.handing_in(draw, rows)]

    return work(
        draw,
        prompt + _SHEET.request(draw),
        files=world.files,
        grade=grade,
        reference=script(top),
        habits={"trusts_stale_data": script(stale)},
        also_right=[script((customer, f"{drop:,.2f}") for customer, drop in reversed(top))],
        also_wrong=[script(unmerged), script(drops)],
    )
