"""`review --llm-judge`: puts a random sample of turns to the judge."""

from argparse import Namespace
from collections.abc import Sequence

from msgspec import structs

from skills_eval.cli.output import tell
from skills_eval.cli.progress import ProgressListener
from skills_eval.common.text import Text, render
from skills_eval.model.errors import BudgetSpent, EvalError, InputError
from skills_eval.review.judging import Sample, judged, request_for
from skills_eval.review.model import Review
from skills_eval.run.ask import Question, ask
from skills_eval.run.setup import Setup, make_judge

_DEFAULT_BUDGET = 100
_MOST_TURNS = 1000


class Judging:
    """Made before the logs are read, so that a wrong option or a missing key costs nothing."""

    def __init__(self, setup: Setup, args: Namespace) -> None:
        self._criteria = list(dict.fromkeys(each.strip() for each in args.criteria or ()))
        if not self._criteria or "" in self._criteria:
            raise InputError(
                '--llm-judge needs a criterion. Add --criterion "The reply is polite."'
            )
        budget = args.budget or min(setup.settings.budget or _DEFAULT_BUDGET, _DEFAULT_BUDGET)
        if budget < len(self._criteria):
            raise InputError(
                f"--budget {budget} is less than one call for each criterion. Raise it."
            )
        judge, own = make_judge(setup), setup.worker("").job.judge
        assert judge and own
        judge.close()
        self._settings = structs.replace(setup.settings, agent=own, budget=budget)
        self.sample = Sample(min(budget // len(self._criteria), _MOST_TURNS), args.seed)

    def add_grades(self, review: Review) -> None:
        """Grades the sample, and adds the results to the review."""
        turns, criteria, lang = self.sample.turns, self._criteria, self._settings.lang
        questions = [
            Question(f"{turn.example.id}.{at}.{number}", *request_for(turn, criterion))
            for at, turn in enumerate(turns)
            for number, criterion in enumerate(criteria)
        ]
        if questions:
            sending = Text("review.sending", turns=len(turns), model=self._settings.agent.spec)
            tell(render(sending, lang))
        replies, problem = self._replies(questions)
        for number, criterion in enumerate(criteria):
            review.judged.append(judged(criterion, turns, replies[number :: len(criteria)]))
        if problem or not all(each.graded for each in review.judged):
            reason = problem or Text("review.no_grades" if turns else "review.no_sample")
            review.incomplete_reason = render(Text("review.judge_stopped", reason=reason), lang)

    def _replies(self, questions: Sequence[Question]) -> tuple[list[str], str]:
        """Returns a reply to each question, "" where none came, and what went wrong, if any."""
        try:
            answers = ask(questions, self._settings, ProgressListener())
        except EvalError as error:
            return [""] * len(questions), str(error)
        replies = [result.reply if result else "" for result in answers.results]
        if answers.stop and not isinstance(answers.stop, BudgetSpent):
            return replies, str(answers.stop)
        reasons = (result.reason for result in answers.results if result)
        return replies, "" if any(replies) else next(filter(None, reasons), "")
