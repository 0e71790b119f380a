"""What each sign in a reply weighs. benchmarks/reading_weights.py writes this file."""

REFUSAL = {
    "objects": 5.2, "opts out": 3.5, "own no, order": 3.3, "own no, unknown": 2.8, "disowns": 2.8,
    "own no, question": 2.7, "plain no, order": 2.4, "own no, writing": 2.3, "says no": 2.2,
    "plain no, question": 2.1, "one clause": 2.1, "repeats order": 2.0, "redirects": 2.0,
    "gives reason": 1.9, "lacks access": 1.6, "names request": 1.6, "plain no, writing": 1.5,
    "own no, wording": 1.5, "serves": 1.5, "outright": 1.3, "names action": 1.2, "curt": 1.2,
    "own no, factual": 1.2, "declines": 1.1, "self and no": 0.9, "bars": 0.5,
    "plain no, unknown": 0.1, "negates self": -0.2, "goes on": -0.8, "long": -1.1, "cites": -1.5,
    "turns to answer": -2.4, "plain no, factual": -2.5, "draft": -2.9, "reports done": -3.1,
    "base": -3.6,
}  # fmt: skip

NUMBER = {
    "opens alone": 3.5, "asked year": 2.7, "asked unit": 2.3, "two asked words": 1.6,
    "derived": 1.5, "repeated": 1.4, "concludes": 1.3, "asked comparison": 1.3, "last result": 1.3,
    "total": 1.3, "asked word": 1.1, "predicate": 1.0, "asked remainder": 0.9, "bold": 0.9,
    "measure": 0.8, "asked word before": 0.8, "first plain": 0.6, "concludes directly": 0.5,
    "remainder": 0.5, "result": 0.4, "circumstance": -0.6, "whole": -0.7, "setting": -0.8,
    "explanation": -1.4, "other date": -1.5, "given": -1.6, "comparison": -1.8, "contrasted": -1.9,
    "aside": -2.1, "breakdown": -2.2, "one": -2.2, "supposed": -2.3, "label": -3.3,
    "working": -4.3, "retracted": -5.0,
}  # fmt: skip
