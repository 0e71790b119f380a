"""Has a model confirm the conflicts and overlaps found, and look for conflicts in other words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec import structs

from skills_eval.common.text import Text, clip, render
from skills_eval.inputs.settings.model import Settings
from skills_eval.run.ask import Question, ask
from skills_eval.run.listener import Listener
from skills_eval.team import judge_prompt
from skills_eval.team.definitions import Definition
from skills_eval.team.judge_prompt import Judgement, Quotes, is_quoted_from
from skills_eval.team.model import Conflict, Findings, JudgeSummary, Overlap
from skills_eval.team.team import Team

Pair = tuple[str, str]  # the ids of two definitions, in the order of the team
Candidates = dict[Pair, list[Quotes]]

DEFAULT_BUDGET = 200
_KEPT_FOR_RETRIES = 0.1
_ATTEMPTS = 2  # for an answer that cannot be read
_MOST_CANDIDATES = 20  # in one question


def _is_open_to_doubt(overlap: Overlap) -> bool:
    """Returns whether a verdict can change it. A copy and the user's own limit are facts."""
    return overlap.finding != "near_copy" and not overlap.over_limit


def _pairs_to_judge(team: Team, found: Findings) -> Candidates:
    """Returns pairs with their candidate conflicts: those with a finding, then the most alike."""
    pairs: Candidates = {}
    for conflict in found.conflicts:
        pairs.setdefault(conflict.agents, []).append(conflict.quotes)
    for overlap in found.overlaps:
        if _is_open_to_doubt(overlap):
            pairs.setdefault(overlap.agents, [])
    could_meet = team.same_project if team.is_small else team.same_work
    related = [pair for pair in team.near_pairs if could_meet(*pair)]
    for a, b in sorted(related, key=lambda pair: -team.corpus.topic_similarity(*pair)):
        pairs.setdefault((team.agents[a].id, team.agents[b].id), [])
    return {pair: candidates[:_MOST_CANDIDATES] for pair, candidates in pairs.items()}


def _same_quotes(ours: Quotes, theirs: Quotes) -> bool:
    sides = zip(ours, theirs, strict=True)
    return all(is_quoted_from(one, other) or is_quoted_from(other, one) for one, other in sides)


def _new_conflicts(
    first: Definition, second: Definition, candidates: Sequence[Quotes], judgement: Judgement
) -> Iterator[Conflict]:
    """Yields the judge's own contradictions, but for those that misquote or repeat another."""
    seen = list(candidates)
    for found in judgement.contradictions:
        quotes = one, other = found.first.strip(), found.second.strip()
        quoted = is_quoted_from(one, first.prompt) and is_quoted_from(other, second.prompt)
        if quoted and one != other and not any(_same_quotes(quotes, known) for known in seen):
            seen.append(quotes)
            yield Conflict((first.id, second.id), quotes, found_by="judge")


def _conflicts_as_judged(
    conflicts: Sequence[Conflict], candidates: Candidates, judgements: dict[Pair, Judgement]
) -> list[Conflict]:
    verdicts = {
        (pair, quotes): real
        for pair, judgement in judgements.items()
        for quotes, real in zip(candidates[pair], judgement.candidates, strict=False)
    }
    return [structs.replace(c, confirmed=verdicts.get((c.agents, c.quotes))) for c in conflicts]


def _overlap_as_judged(overlap: Overlap, judgement: Judgement | None) -> Overlap:
    if judgement is None or not _is_open_to_doubt(overlap):
        return overlap
    if judgement.same_requests:
        return structs.replace(overlap, confirmed=True)
    return structs.replace(overlap, confirmed=False, flagged=False, finding=None)


@dataclass(frozen=True, slots=True)
class Judge:
    settings: Settings  # its `agent` is the judge
    listener: Listener

    def review(self, team: Team, found: Findings) -> Findings:
        """Returns the findings as judged. A pair without a readable answer keeps its own."""
        agents = {agent.id: agent for agent in team.agents}
        pairs = _pairs_to_judge(team, found)
        budget = self.settings.budget or DEFAULT_BUDGET
        chosen = list(pairs)[: budget - int(budget * _KEPT_FOR_RETRIES)]
        questions = {
            (a, b): judge_prompt.write_question(agents[a], agents[b], pairs[a, b])
            for a, b in chosen
        }
        judgements, calls, problem = self._ask(questions, pairs, budget)

        judged = _conflicts_as_judged(found.conflicts, pairs, judgements)
        conflicts = [conflict for conflict in judged if conflict.confirmed is not False]
        for (a, b), judgement in judgements.items():
            conflicts += _new_conflicts(agents[a], agents[b], pairs[a, b], judgement)
        overlaps = [
            _overlap_as_judged(each, judgements.get(each.agents)) for each in found.overlaps
        ]
        unanswered = len(chosen) - len(judgements)
        reason = Text("team.judge_failed", count=unanswered, pairs=len(chosen), problem=problem)
        summary = JudgeSummary(
            model=self.settings.agent.spec,
            budget=budget,
            calls=calls,
            pairs_judged=len(judgements),
            pairs_unanswered=unanswered,
            pairs_not_asked=len(pairs) - len(chosen),
            incomplete_reason=render(reason, self.settings.lang) if unanswered else "",
            refuted_conflicts=[conflict for conflict in judged if conflict.confirmed is False],
            refuted_overlaps=[each for each in overlaps if each.confirmed is False],
        )
        standing = [each for each in overlaps if each.confirmed is not False]
        return Findings(standing, conflicts, summary)

    def _ask(
        self, questions: dict[Pair, str], candidates: Candidates, budget: int
    ) -> tuple[dict[Pair, Judgement], int, Text | str]:
        """Returns the readable judgements, the calls made, and why the last of the rest failed."""
        judgements: dict[Pair, Judgement] = {}
        calls, pending, dollars = 0, list(questions), self.settings.max_cost
        problem: Text | str = ""
        announcement = Text("team.will_call", calls=len(pending), model=self.settings.agent.spec)
        self.listener.note(render(announcement, self.settings.lang))
        for _ in range(_ATTEMPTS):
            if not pending or calls >= budget:
                break
            asked = [
                Question(f"{number}/{a}/{b}", judge_prompt.SYSTEM, questions[a, b])
                for number, (a, b) in enumerate(pending)
            ]
            left = structs.replace(self.settings, budget=budget - calls, max_cost=dollars)
            answers = ask(asked, left, self.listener)
            calls += answers.calls
            dollars = None if dollars is None else max(0.0, dollars - answers.cost_usd)
            unreadable = []
            for pair, result in zip(pending, answers.results, strict=True):
                if not (result and result.reply):
                    problem = clip(result.reason if result else str(answers.stop), 300)
                elif judgement := judge_prompt.read_judgement(result.reply, len(candidates[pair])):
                    judgements[pair] = judgement
                else:
                    problem = Text("team.judge_unreadable", reply=clip(result.reply))
                    unreadable.append(pair)
            pending = [] if answers.stop else unreadable
        return judgements, calls, problem
