"""Says what to add to a definition next, in words that fit it, or says nothing."""

from collections.abc import Mapping

from skills_eval.common.text import Text
from skills_eval.team.domains import Domain
from skills_eval.team.scope import CRITERIA, Scope


def next_addition(
    scope: Scope, owners: Mapping[str, str], domains: Mapping[str, Domain]
) -> Text | None:
    """Returns advice on the first unmet criterion for which there is something to name.

    `owners` gives, for each domain of the team, an agent that says it is for that domain.
    """
    own = scope.stated[:3]
    neighbours = {name for stated in own for name in domains[stated].neighbours}
    foreign = [name for name in owners if name not in {*scope.domains, *scope.mentioned}]
    foreign.sort(key=lambda name: name not in neighbours)  # the likeliest to be sent to it first
    others = [name for name in foreign if name not in scope.disclaimed][:2] if own else []
    handed = [name for name in scope.disclaimed if name in owners] + others
    values: dict[str, dict[str, object] | None] = {
        "limit": {"own": own} if own else None,
        "response": {"own": own} if own else None,
        "exclusion": {"others": others} if others else None,
        "second_exclusion": {"others": others} if others else None,
        "handover": {"domain": handed[0], "owner": owners[handed[0]]} if handed else None,
    }
    for criterion in CRITERIA[scope.kind]:
        if criterion not in scope.met and (named := values.get(criterion, {})) is not None:
            return Text(f"team.add_{criterion}", **named)
    return None
