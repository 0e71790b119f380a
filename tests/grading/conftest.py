import msgspec
import pytest

from skills_eval.grading.checks.builtin import CHECKS
from skills_eval.model.transcript import Message, Transcript


@pytest.fixture(scope="session")
def build():
    """A check, made the way a suite makes it."""
    return lambda kind, **options: msgspec.convert(options, CHECKS[kind], strict=False)


@pytest.fixture(scope="session")
def said():
    def transcript(reply, **fields):
        return Transcript([Message("user", "Question?"), Message("assistant", reply)], **fields)

    return transcript
