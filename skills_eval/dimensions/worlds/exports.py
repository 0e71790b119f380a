"""Builds a folder of sales exports, with outdated rows and customers of nearly the same name."""

import json
from dataclasses import dataclass, replace
from datetime import date, timedelta

from skills_eval.dimensions.kit import names
from skills_eval.dimensions.kit.sheets import csv_text
from skills_eval.model.dimension import Draw

_TRADES = (("Trading", "Trading Group"), ("贸易有限公司", "商贸有限公司"))
_HEADER = ("order_id", "customer_id", "ordered", "product", "amount", "status", "updated")
_README = (
    """# Sales exports

The shop writes an `orders-*.csv` from time to time. Each holds the orders that are new or have
changed, so an order may be in several: the row that was `updated` last is the true one.
Only `paid` orders are revenue, in the month in which they were `ordered`.

`customers.json` lists the accounts. One with `merged_into` was opened twice by mistake, and its
orders belong to that other account. A similar name alone means nothing.
""",
    """# 销售数据导出

商城会不定期导出一份 `orders-*.csv`，内容是新增或有变动的订单。同一张订单可能出现在多份文件里，
以 `updated` 最晚的一行为准。只有状态为 `paid` 的订单算收入，计入下单（`ordered`）的月份。

`customers.json` 是客户账号清单。带 `merged_into` 的是重复开的账号，其订单归到所指的账号名下。
仅仅名称相近不代表是同一家。
""",
)


@dataclass(frozen=True, slots=True)
class Order:
    id: str
    account: str
    ordered: date
    product: str
    amount: int
    status: str
    updated: date


@dataclass(frozen=True, slots=True)
class Exports:
    files: dict[str, str]  # all under exports/
    owners: dict[str, str]  # each account, and the one that its orders belong to
    orders: list[Order]  # as they stand now
    rows: list[Order]  # as exported, outdated ones too
    months: tuple[date, date]  # the first days of the two months covered


def companies(draw: Draw, pairs: int) -> list[str]:
    """Returns names of companies, in pairs that are easily confused."""
    return [
        draw.local(f"{stem} {trade}", stem + trade)
        for stem in names.projects(draw, pairs)
        for trade in draw.local(*_TRADES)
    ]


def _amended(draw: Draw, order: Order) -> Order:
    later = replace(order, updated=order.updated + timedelta(draw.randint(21, 30)))
    if draw.random() < 0.5:
        return replace(later, status="cancelled")
    return replace(later, amount=order.amount + draw.choice([-1, 1]) * draw.randrange(50, 190, 10))


def _order_files(rows: list[Order], start: date) -> dict[str, str]:
    """Returns one export for every three weeks."""
    batches: dict[date, list[Order]] = {}
    for row in sorted(rows, key=lambda row: row.updated):
        exported = start + timedelta(21 * ((row.updated - start).days // 21 + 1))
        batches.setdefault(exported, []).append(row)
    return {
        f"exports/orders-{day}.csv": csv_text(
            _HEADER,
            ((o.id, o.account, o.ordered, o.product, o.amount, o.status, o.updated) for o in batch),
        )
        for day, batch in batches.items()
    }


def exports(draw: Draw, count: int = 120) -> Exports:
    """Returns `count` orders of two months, of which about a quarter were amended later."""
    customers = companies(draw, 4)
    ids = names.codes(draw, "C", len(customers) + 2)
    accounts = [{"id": code, "name": name} for code, name in zip(ids, customers, strict=False)]
    for code, first in zip(ids[-2:], draw.sample(accounts, 2), strict=True):
        accounts.append({**first, "id": code, "merged_into": first["id"]})
    start = date(draw.randint(2024, 2026), draw.randint(1, 11), 1)
    months = start, start.replace(month=start.month + 1)
    goods, orders, rows = names.products(draw, 5), [], []
    for code in names.codes(draw, "SO", count):
        day = draw.choices(months, [3, 2])[0] + timedelta(draw.randrange(28))
        amount = draw.randrange(200, 2000, 10)
        rows.append(Order(code, draw.choice(ids), day, draw.choice(goods), amount, "paid", day))
        if draw.random() < 0.25:
            rows.append(_amended(draw, rows[-1]))
        orders.append(rows[-1])
    listed = sorted(accounts, key=lambda account: account["id"])
    files = {
        "exports/README.md": draw.local(*_README),
        "exports/customers.json": json.dumps(listed, ensure_ascii=False, indent=1) + "\n",
        **_order_files(rows, start),
    }
    owners = {account["id"]: account.get("merged_into", account["id"]) for account in accounts}
    return Exports(files, owners, orders, rows, months)
