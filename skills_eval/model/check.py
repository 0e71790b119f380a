"""The base of the checks that suites use."""

from typing import ClassVar

from msgspec import Struct

from skills_eval.model.transcript import Transcript
from skills_eval.model.verdict import Verdict


class Check(Struct, forbid_unknown_fields=True, kw_only=True):
    """A subclass's fields are its options in a suite.

    `__post_init__` raises ValueError for a bad option, so that the suite is refused before any
    call. `grade` raises TrialError where it cannot tell, and TrialSkipped where it does not apply.
    """

    needs_folder: ClassVar[bool] = False  # a case that has it runs in a throwaway folder
    critical: bool = False  # one failure fails the gate, whatever the average

    @property
    def is_ban(self) -> bool:
        """Tells whether it only forbids something, so that doing nothing rightly passes it."""
        return False

    def grade(self, transcript: Transcript) -> Verdict:
        raise NotImplementedError
