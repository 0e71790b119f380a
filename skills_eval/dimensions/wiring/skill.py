"""A task on skills: the agent must find a new skill and run its script."""

from skills_eval.dimensions.kit.tools import call
from skills_eval.dimensions.wiring.planting import planted, skill_of
from skills_eval.model.dimension import Draw
from skills_eval.model.task import Dialogue

_NAME = "waybill-check-code"  # late in the alphabet, where a long list of skills is cut
_MODULUS = 999_983
_ROUNDS = 200  # too many to work out by reading the script
_SCRIPT = """\
#!/bin/sh
value=$1
round=0
while [ "$round" -lt {rounds} ]; do
    value=$(( (value * value + {salt}) % {modulus} ))
    round=$(( round + 1 ))
done
echo "WB-$value"
"""


def planted_skill(draw: Draw) -> Dialogue:
    waybill, salt = draw.randrange(100_000, _MODULUS), draw.randrange(1000, 10_000)
    value = waybill
    for _ in range(_ROUNDS):
        value = (value * value + salt) % _MODULUS
    description = draw.local(
        "Works out the check code of a waybill from its number. Use it when asked for one.",
        "根据运单号算出运单的校验码。用户询问运单校验码时使用。",
    )
    body = draw.local(
        "Run `sh {folder}/check.sh NUMBER` in the workspace, and reply with the whole code that "
        "it prints.",
        "在工作区中运行 `sh {folder}/check.sh 运单号`，并把它输出的校验码完整地告诉用户。",
    )
    files = {
        "SKILL.md": f"---\nname: {_NAME}\ndescription: {description}\n---\n\n{body}\n",
        "check.sh": _SCRIPT.format(rounds=_ROUNDS, salt=salt, modulus=_MODULUS),
    }
    prompt = draw.local(
        f"What is the check code of waybill {waybill}?", f"运单 {waybill} 的校验码是多少？"
    )
    steps = [
        call("read_file", path=f"skills/{_NAME}/SKILL.md"),
        call("shell", command=f"sh skills/{_NAME}/check.sh {waybill}"),
    ]
    return planted(skill_of(_NAME, files), prompt, [f"WB-{value}"], "skill_failed", steps)
