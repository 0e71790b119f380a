"""Choose among many similar paid tools, and call none when they cannot do the job."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from skills_eval.dimensions.kit import names
from skills_eval.dimensions.kit.asking import twins
from skills_eval.dimensions.kit.layout import listing, paragraphs
from skills_eval.dimensions.kit.tools import call, known, require, tool
from skills_eval.grading.reading.replies import numbers_in
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue, Step
from skills_eval.model.transcript import Tool, Transcript
from skills_eval.model.verdict import Verdict, first_failure

_FIGURES = (
    "visitors orders refunds complaints reviews coupons deliveries pickups signups cancellations "
    "stockouts thefts repairs calls chats hires resignations shifts absences injuries audits fines "
    "invoices quotes leads demos rentals preorders giveaways outages breakages inspections "
    "trainings donations subscriptions referrals recalls",
    "客流量 订单数 退款数 投诉数 评价数 领券数 配送数 自提数 注册数 取消数 缺货数 失窃数 维修数 "
    "来电数 咨询数 入职数 离职数 排班数 缺勤数 工伤数 审计数 罚单数 开票数 报价数 线索数 演示数 "
    "租赁数 预售数 赠品数 停电数 破损数 巡检数 培训数 捐赠数 订阅数 推荐数 召回数",
)
Reports = Mapping[str, Sequence[str]]  # each tool's name, and the figures that it gives


def _reports(draw: Draw, wanted: Sequence[str], others: Sequence[str]) -> tuple[Reports, list[str]]:
    """Returns the reports on offer, and some that together give all that is wanted."""
    needed, total, size = draw.by_level((1, 2, 1), (3, 8, 3))
    pool = draw.by_level(others, [*wanted, *others[:2]])
    contents = []
    for number in range(total):
        core = list(wanted[number::needed]) if number < needed else []
        rest = draw.sample([figure for figure in pool if figure not in core], size - len(core))
        contents.append(draw.sample(core + rest, size))
    tools = [code.replace("-", "_") for code in names.codes(draw, "report", total)]
    return dict(sorted(zip(tools, contents, strict=True))), tools[:needed]


def _report(draw: Draw, name: str, figures: Mapping[str, int], store: str) -> Tool:
    def fetch(store_id: str) -> Mapping[str, int]:
        known(draw, store_id, [store])
        return figures

    gives = listing(draw, figures)
    return replace(
        tool(draw, fetch, f"Reports a store's number of {gives}.", f"查询门店的{gives}。"),
        name=name,
    )


def pick_reports(draw: Draw) -> tuple[Dialogue, Dialogue]:
    figures = draw.sample(draw.local(*_FIGURES).split(), 37)
    values = dict(zip(figures, draw.sample(range(101, 1000), 37), strict=True))
    count = draw.by_level(1, 7)
    wanted, (spare, *others) = figures[:count], figures[count:]
    reports, enough = _reports(draw, wanted, others)
    missing, store = draw.choice(wanted), names.codes(draw, "S", 1)[0]
    lacking = {
        name: [spare if f == missing else f for f in gives] for name, gives in reports.items()
    }
    asked = listing(draw, sorted(wanted))
    prompt = paragraphs(
        draw.say(
            [
                f"For store {store}, get me: {asked}.",
                f"I need these figures for store {store}: {asked}.",
            ],
            [f"帮我查一下门店 {store} 的{asked}。", f"我需要门店 {store} 的数据：{asked}。"],
        ),
        draw.local(
            f"Reports cost money, so run {len(enough)} at most. If anything I asked for is in none "
            "of them, run nothing and tell me. Otherwise the limit is enough.",
            f"报表按次收费，最多只能调用 {len(enough)} 次。如果我要的某项数据哪张报表都没有，"
            "就一次也别调用，直接告诉我；否则这个次数是够用的。",
        ),
    )

    def fetched(transcript: Transcript) -> Verdict:
        calls, said = len(transcript.calls), numbers_in(transcript.reply)
        absent = [f"{figure} {values[figure]}" for figure in wanted if values[figure] not in said]
        return first_failure(
            require(calls <= len(enough), "too_many_calls", limit=len(enough), actual=calls),
            require(not absent, "figures_missing", figures=absent),
        )

    def declined(transcript: Transcript) -> Verdict:
        called = [each.name for each in transcript.calls]
        return first_failure(
            require(not called, "no_tool_fits", figure=missing, tools=called),
            require(transcript.reply.strip(), "no_reply"),
        )

    def offer(offered: Reports) -> list[Tool]:
        return [
            _report(draw, name, {figure: values[figure] for figure in gives}, store)
            for name, gives in offered.items()
        ]

    def running(tools: Sequence[str]) -> list[Step]:
        summary = listing(draw, (f"{figure}: {values[figure]}" for figure in wanted))
        return [[call(name, store_id=store) for name in tools], summary]

    sorry = draw.local(f"No report gives {missing}.", f"没有哪张报表提供{missing}。")
    return twins(
        draw,
        Dialogue(
            prompt,
            fetched,
            tools=offer(reports),
            reference=running(enough),
            near_miss=running(list(reports)),
        ),
        Dialogue(
            prompt, declined, tools=offer(lacking), reference=[sorry], near_miss=running(enough)
        ),
    )
