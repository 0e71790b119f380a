"""`team test`: puts the questions to each agent through the scheduler."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec import structs

from skills_eval.common.text import Lang, Text, clip, render
from skills_eval.inputs.settings.agent import Prices
from skills_eval.inputs.settings.model import Settings
from skills_eval.run import ask
from skills_eval.run.listener import Listener
from skills_eval.team import issues
from skills_eval.team.check import Checked, unmet_thresholds
from skills_eval.team.config import Config
from skills_eval.team.connection import Connection
from skills_eval.team.definitions import Definition
from skills_eval.team.measures import Exchange, measure_agent, uptake
from skills_eval.team.model import Live, TeamReport
from skills_eval.team.plan import BoundaryQuestion, choose_questions, schedule
from skills_eval.team.prose import is_chinese
from skills_eval.team.questions import Question, question_bank

_MOST_ERRORS = 0.2
_WORTH_MENTIONING = 0.2  # of needless refusal, or of overconfidence


@dataclass(frozen=True, slots=True)
class Session:
    connection: Connection
    concurrency: int
    timeout: float
    lang: Lang | None  # None: each agent is asked in its prompt's language
    listener: Listener
    resume: bool  # ask only what the last attempt left missing or errored
    workspace: Path  # holds the journal
    max_cost: float | None = None
    prices: Prices | None = None


def _question(
    number: int, planned: BoundaryQuestion, agent: Definition, lang: Lang | None
) -> ask.Question:
    lang = lang or ("zh" if is_chinese(agent.prompt) else "en")
    prompt = planned.question.wording[lang]
    if planned.question.answer:
        prompt += "\n\n" + render(Text("team.answer_form"), lang)
    return ask.Question(f"{agent.id}/{planned.zone}/{number}", agent.prompt, prompt)


def _put_questions(
    calls: Sequence[tuple[BoundaryQuestion, int]], agents: Sequence[Definition], session: Session
) -> tuple[list[Exchange], ask.Answers]:
    """Returns the exchanges in the order planned, and how the calls went."""
    connection = session.connection
    questions = [
        _question(number, planned, agents[planned.agent], session.lang)
        for number, (planned, _) in enumerate(calls)
    ]
    settings = Settings(
        agent=structs.replace(connection.settings, prices=session.prices),
        lang=session.lang or "en",
        concurrency=session.concurrency,
        timeout=session.timeout,
        budget=connection.budget,
        max_cost=session.max_cost,
    )
    announcement = Text("team.will_call", calls=len(calls), model=connection.model)
    session.listener.note(render(announcement, settings.lang))
    answers = ask.ask(questions, settings, session.listener, session.workspace, session.resume)
    done = zip(calls, answers.results, strict=True)
    return [Exchange.read(*call, r.prompt, r.reply, r.reason) for call, r in done if r], answers


def _shortfall(exchanges: Sequence[Exchange], silent: list[str]) -> Text | str:
    errors = [exchange for exchange in exchanges if not exchange.reply]
    if len(errors) > _MOST_ERRORS * len(exchanges):
        problem = clip(errors[0].problem, 300)
        return Text("team.many_errors", errors=len(errors), calls=len(exchanges), problem=problem)
    return Text("team.not_asked", agents=issues.some(silent)) if silent else ""


def _issues(live: Live, least: float) -> Iterator[issues.Draft]:
    found: dict[str, list[str]] = {}
    for agent in live.agents:
        outside, inside, gap = agent.refusal_outside, agent.refusal_inside, agent.calibration_gap
        faults = {
            "answers_outside": outside and outside.value < least,
            "refuses_inside": inside and inside.value > _WORTH_MENTIONING,
            "overconfident": gap
            and gap.value < -_WORTH_MENTIONING
            and gap.confidence_interval[1] < 0,
        }
        for code in (code for code, present in faults.items() if present):
            found.setdefault(code, []).append(agent.id)
    for code, names in found.items():
        yield issues.Draft("warning", code, Text(f"team.{code}", agents=issues.some(names)), names)
    if rows := live.contested_questions:
        message = Text("team.contested", count=len(rows), agents=issues.some(rows[0].taken_by))
        yield issues.Draft("warning", "contested", message, rows[0].taken_by)
    if rows := live.unanswered_questions:
        yield issues.Draft("info", "unanswered", Text("team.unanswered", count=len(rows)))


def _with_live(report: TeamReport, live: Live, lang: Lang) -> TeamReport:
    """What the agents do replaces what their prompts say, in the boundary gate."""
    scores = live.boundary_scores
    unmet = unmet_thresholds(report, scores, lang)
    if unmeasured := [agent.id for agent in live.agents if agent.id not in scores]:
        unmet.append(render(Text("team.boundary_unmeasured", agents=issues.some(unmeasured)), lang))
    if live.incomplete_reason:
        unmet.append(live.incomplete_reason)
    found = [i.rendered(lang) for i in _issues(live, report.thresholds["min_boundary_score"])]
    ranked = issues.ranked([*found, *report.issues])
    return structs.replace(report, live=live, unmet=unmet, passed=not unmet, issues=ranked)


def ask_team(
    agents: Sequence[Definition],
    checked: Checked,
    config: Config,
    own: Sequence[Question],
    session: Session,
) -> tuple[TeamReport, list[Exchange]]:
    connection, lang = session.connection, session.lang or "en"
    names = [agent.id for agent in agents]
    bank = question_bank(config.domains)
    chosen = choose_questions(names, checked.scopes, config.domains, bank, own)
    calls = schedule(chosen, connection.runs, connection.budget)
    asked = {planned for planned, _ in calls}
    if left_out := sum(
        planned not in asked for questions in chosen for planned in questions[: len(own)]
    ):
        session.listener.note(render(Text("team.own_left_out", count=left_out), lang))
    exchanges, answers = _put_questions(calls, agents, session)
    by_agent: list[list[Exchange]] = [[] for _ in agents]
    for exchange in exchanges:
        by_agent[exchange.planned.agent].append(exchange)
    measured = list(map(measure_agent, names, by_agent))
    contested, unanswered = uptake(exchanges, names, [s.domains for s in checked.scopes], lang)
    silent = [agent.id for agent in measured if not agent.replies]
    live = Live(
        provider=connection.provider,
        model=connection.model,
        temperature=answers.model.get("parameters", {}).get("temperature"),
        runs=connection.runs,
        budget=connection.budget,
        calls=answers.calls,
        incomplete_reason=str(answers.stop or "") or render(_shortfall(exchanges, silent), lang),
        agents=measured,
        contested_questions=contested,
        unanswered_questions=unanswered,
    )
    return _with_live(checked.report, live, lang), exchanges
