"""Says whether a skill is worth keeping, from the results of its test."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from skills_eval.common.text import Text, clip, render
from skills_eval.drafting.case_ids import is_drafted
from skills_eval.run.assemble import MAX_ERROR_SHARE
from skills_eval.skills import measures
from skills_eval.skills.cases import EVALS, SkillCases
from skills_eval.skills.experiment import Experiment, Results
from skills_eval.skills.model import Assessment, Outcome

LEAST_RECALL = 0.66
MOST_FALSE_RATE = 0.34
_GAP = 20  # points, from which a reader would take chance for a difference


def _unscored(results: Results) -> tuple[Text | None, bool]:
    """Returns what to say of the trials that have no score, and whether they are too many."""
    arms = [run.task_results for run in (results.with_skill, results.without_skill)]
    missing = [[result for result in arm if result.score is None] for arm in arms]
    reasons = Counter(result.reason for arm in missing for result in arm)
    if not reasons:
        return None, False
    said = Text(
        "skills.unscored",
        count=reasons.total(),
        trials=sum(map(len, arms)),
        reason=clip(reasons.most_common(1)[0][0], 400),
    )
    pairs = zip(missing, arms, strict=True)
    return said, any(len(lost) > MAX_ERROR_SHARE * len(arm) for lost, arm in pairs)


def _notes(cases: SkillCases) -> Iterator[Text]:
    if cases.unjudged:
        yield Text("skills.unjudged", ids=cases.unjudged)
    if claims := list(dict.fromkeys(cases.left_out_claims)):
        yield Text("skills.left_out_claims", claims=[f"“{clip(claim, 80)}”" for claim in claims])


def _called_no_tool(results: Results) -> bool:
    """Tells whether the agent that had the skill is known to have used no tool and no skill."""
    scored = [result for result in results.with_skill.task_results if result.score is not None]
    facts = [each for result in scored for each in result.transcript_facts]
    said = (message for result in scored for part in result.transcripts for message in part)
    seen = facts and all(each.calls_visible and not each.skills_used for each in facts)
    return bool(seen) and not any(message.tool_calls for message in said)


def _description_fault(found: Assessment) -> Text | None:
    triggers = found.triggers
    if triggers.recall is not None and triggers.recall < LEAST_RECALL:
        taker = next(iter(triggers.taken_by), "")
        key = "skills.fault_taken" if taker else "skills.fault_missed"
        return Text(key, rate=1 - triggers.recall, other=clip(taker, 64))
    if triggers.false_rate is not None and triggers.false_rate > MOST_FALSE_RATE:
        return Text("skills.fault_eager", rate=triggers.false_rate)
    if found.cases and found.lift.verdict != "improved" and not any(c.used for c in found.cases):
        return Text("skills.fault_unused")
    return None


def _caveats(found: Assessment) -> dict[str, Text | str]:
    """Returns what a verdict of `keep` does not show, by its place in that sentence."""
    folder = Path(found.folder, EVALS)
    count = sum(is_drafted(case.id) for case in found.cases)
    drafted = Text("skills.caveat_drafted", count=count, total=len(found.cases), folder=folder)
    untried = Text("skills.caveat_false_rate", path=folder / "eval_queries.json")
    return {
        "drafted": drafted if count else "",
        "false_rate": untried if found.triggers.false_rate is None else "",
    }


def _conclusion(found: Assessment) -> tuple[Outcome, Text]:
    lift = found.lift
    values = {"name": clip(found.skill, 64), "points": abs(lift.overall_delta or 0)}
    if found.incomplete_reason:
        return "not_measured", Text("skills.end_incomplete", **values)
    if lift.verdict == "regressed":
        return "hurts", Text("skills.end_hurts", **values)
    if fault := _description_fault(found):
        return "fix_description", Text("skills.end_fix_description", fault=fault, **values)
    if lift.verdict == "improved":
        return "keep", Text("skills.end_keep", **values, **_caveats(found))
    if lift.verdict == "no_detectable_change" and values["points"] == 100:  # none could show more
        return "not_measured", Text("skills.end_too_few", **values)
    if lift.verdict == "no_detectable_change":
        return "no_difference", Text("skills.end_no_difference", **values)
    return "not_measured", Text("skills.end_no_lift", **values)


def assess(experiment: Experiment, results: Results) -> Assessment:
    skill, settings = experiment.skill, experiment.setup.settings
    runs = results.with_skill, results.without_skill
    pairs, lift = measures.paired(*runs), measures.lift_of(*runs)
    if not pairs:
        lift.reason = render(Text("skills.no_pairs"), settings.lang)
    unscored, too_many = _unscored(results)
    notes = [*results.notes, *_notes(experiment.cases), None if too_many else unscored]
    if lift.verdict == "no_detectable_change" and (gap := abs(lift.overall_delta or 0)) >= _GAP:
        notes.append(Text("skills.caveat_few", points=gap))
    if _called_no_tool(results):
        notes.append(Text("skills.no_tool_called"))
    model = results.with_skill.agent.get("model")
    spec = settings.agent.spec
    found = Assessment(
        skill=skill.name,
        triggers=measures.triggers_of(runs[0], experiment.cases.should_trigger, skill),
        lift=lift,
        extra_tokens=measures.extra(pairs, measures.tokens_of),
        extra_ms=measures.extra(pairs, measures.wait_of),
        passes_without=measures.passes_without(pairs),
        cases=[measures.case_row(pair, skill) for pair in pairs],
        folder=str(skill.folder),
        installed=skill in experiment.installed,
        agent=f"{spec} ({model})" if model and str(model) not in spec else spec,
        other_skills=len(experiment.other_skills),
        incomplete_reason=results.stop or render((too_many and unscored) or "", settings.lang),
        notes=[render(note, settings.lang) for note in notes if note],
        calls=results.calls,
        cost_usd=results.cost_usd and round(results.cost_usd, 6),
    )
    found.verdict, sentence = _conclusion(found)
    found.conclusion = render(sentence, settings.lang)
    return found
