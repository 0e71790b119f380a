"""The result of a review, which is also its JSON. All text in it is masked."""

from msgspec import Struct


class Example(Struct):
    id: str
    time: str
    evidence: str  # the words that show the finding
    prompt: str
    reply: str
    transcript: str = ""  # kept for HTML only


class Group(Struct):
    """The turns with one kind of finding, about one tool and one skill."""

    kind: str
    tool: str
    skill: str
    count: int = 0
    previous: int = 0  # in the window before
    turn_ids: list[str] = []
    examples: list[Example] = []


class Change(Struct):
    count: int
    previous: int


class Judged(Struct):
    """The judge's result for one criterion, on a random sample of turns."""

    criterion: str
    sampled: int
    graded: int
    pass_rate: float | None  # from 0 to 1; None where no turn was graded
    confidence_interval: tuple[float, float] | None
    failed_turn_ids: list[str]
    examples: list[Example]


class Review(Struct):
    turns: int = 0
    findings: list[Group] = []  # the gravest first
    kinds: dict[str, Change] = {}
    flagged_turns: int = 0
    previous_turns: int = 0
    turns_without_text: int = 0
    unknown_records: int = 0
    window: tuple[str, str] = ("", "")
    sources: list[str] = []
    warnings: list[str] = []  # of logs that could not be read in full
    judged: list[Judged] = []
    incomplete_reason: str = ""
