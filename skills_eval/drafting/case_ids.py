"""The ids of drafted cases, such as `rule-8c1d22e0.1`: that of the subject, and a number."""

import re

SUBJECT_ID = r"(?:rule|fact|skill)-(?:[\w-]+-)?[0-9a-f]{8}"


def is_drafted(case_id: str) -> bool:
    return bool(re.fullmatch(rf"{SUBJECT_ID}\.\d+", case_id))
