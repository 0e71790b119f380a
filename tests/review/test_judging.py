from collections import Counter

import pytest

from skills_eval.model.transcript import Message, Transcript
from skills_eval.review.judging import Sample
from skills_eval.traces.turn import LoggedTurn

KEY = "sk-" + "a1B2" * 10


@pytest.fixture
def review(project, logs):
    logs.write(*[[f"Task {n} with {KEY}", "RUDE" if n % 4 else "Kind"] for n in range(40)])
    logs.write(["From the window before", "OLD"], days=9)

    def run(server, *options):
        judge = ["--judge", "openai:judge", "--judge-base-url", server.url]
        return project.run("review", *logs.options, *judge, *options)

    return run


def grade(call):
    return f"Reason: seen\nGrade: {2 if 'RUDE' in call.prompt.split('BEGIN REPLY')[1] else 9}"


def test_a_criterion_gets_a_rate_and_an_interval(project, review, chat_server):
    server = chat_server(grade)
    [judged] = review(server, "--llm-judge", "--criterion", "It is polite.").json["judged"]
    assert (judged["graded"], judged["pass_rate"], len(judged["failed_turn_ids"])) == (40, 0.25, 30)
    assert judged["confidence_interval"] == pytest.approx([0.142, 0.402], abs=0.001)
    sent = str([call.body for call in server.calls])
    assert ("It is polite." in sent, "a1B2" in sent, "OLD" in sent) == (True, False, False)
    assert not project.results.exists()


def test_the_budget_sets_the_sample(review, chat_server):
    server = chat_server(grade)
    options = ["--llm-judge", "--criterion", "A", "--criterion", "grounded", "--budget", 11]
    done = review(server, *options, "--format", "terminal")
    assert (done.code, len(server.calls)) == (0, 10)
    assert "95% interval" in done.out


def test_nothing_is_sent_unless_asked(review, chat_server):
    server = chat_server(grade)
    assert review(server).code == 0
    assert review(server, "--criterion", "A").code == 2
    assert review(server, "--llm-judge").code == 2
    assert not server.calls


@pytest.mark.parametrize("answer", ["I like it.", (401, {"error": {"message": "bad key"}})])
def test_without_grades_there_is_no_rate(review, chat_server, answer):
    done = review(
        chat_server(lambda call: answer), "--llm-judge", "--criterion", "A", "--budget", 3
    )
    assert (done.code, done.json["turns"], done.json["judged"][0]["pass_rate"]) == (3, 40, None)
    assert "did not finish" in done.err


def test_each_turn_is_as_likely_to_come_first():
    transcript = Transcript([Message("user", "Hi")])
    turns = [LoggedTurn("", 1e9, id=name, transcript=transcript) for name in "abcde"]
    firsts = Counter()
    for seed in range(1000):
        sample = Sample(2, seed)
        for turn in turns:
            sample.add(turn)
        firsts[sample.turns[0].example.id] += 1
    assert all(160 < firsts[name] < 240 for name in "abcde")
