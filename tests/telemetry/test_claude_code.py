from datetime import datetime

import pytest

from skills_eval.model.evidence import Source


def user(content, **more):
    return {"type": "user", "message": {"content": content}, **more}


def reply(id, block, output=5, **more):
    usage = {"input_tokens": 10, "cache_read_input_tokens": 85, "output_tokens": output}
    message = {"id": id, "model": "big", "content": [block], "usage": usage}
    return {"type": "assistant", "message": message, **more}


def use(id, name="Bash"):
    return {"type": "tool_use", "id": id, "name": name, "input": {"command": "PRIVATE"}}


def result(id, failed=False, **more):
    block = {"type": "tool_result", "tool_use_id": id, "content": "PRIVATE", "is_error": failed}
    return user([block], **more)


def made_up(text, **more):
    content = [{"type": "text", "text": text}]
    return {"type": "assistant", "message": {"model": "<synthetic>", "content": content}, **more}


TEXT = {"type": "text", "text": "PRIVATE"}
TURN = [
    user("PRIVATE"),
    user([TEXT], isMeta=True),
    reply("m1", TEXT, output=1),
    reply("m1", use("t1")),
    result("t1", failed=True),
    reply("m2", use("t2")),
    result("t2"),
    reply("m3", TEXT),
]
ONE_TURN = {"turns": 1, "model_messages": 3, "total_tokens": 300, "p50_latency_ms": 7000}
ONE_TURN |= {"tool_calls": 2, "tool_failures": 1, "tool_recoveries": 1, "damaged_files": None}


def write(folder, name, rows, days=1, cwd="/home/me/app"):
    """One row a second, after some without a time."""
    stamped = [
        {"uuid": f"{days}-{second}", "timestamp": folder.at(days, second), "cwd": cwd} | row
        for second, row in enumerate(rows)
    ]
    folder.write(f"projects/app/{name}.jsonl", [{"type": "summary", "summary": "x"}, *stamped])


def test_a_message_counts_once_with_its_final_usage(folder):
    write(folder, "a", TURN)
    folder.expect("claude-code", **ONE_TURN, cost_usd=None)


def test_any_of_the_three_folders_or_all_at_once(folder):
    write(folder, "a", TURN)
    folder.write("history.jsonl", [{"display": "PRIVATE"}])
    places = [
        Source("claude-code", folder.path / name) for name in ("", "projects/app", "projects")
    ]
    for sources in [*zip(places), places]:
        folder.expect(*sources, **ONE_TURN)


def test_a_resumed_session_repeats_nothing(folder):
    write(folder, "a", TURN)
    write(folder, "b", [*TURN, user("And?"), reply("m4", TEXT)])
    folder.expect("claude-code", turns=2, total_tokens=400, tool_calls=2, tool_failures=1)
    assert folder.scores["p50_latency_ms"][1] == 2


def test_calls_that_share_an_id_across_messages_are_different(folder):
    steps = [(reply(id, use("call_0")), result("call_0", failed=True)) for id in "abc"]
    write(folder, "a", [user("Go"), *(row for step in steps for row in step)])
    folder.expect("claude-code", tool_calls=3, tool_failures=3, repeated_errors=1)
    assert "private" not in folder.said.lower()


def test_subagents_add_work_but_no_turns(folder):
    def side(id):
        rows = [user("Look"), reply(id, use(id)), result(id), reply(f"{id}2", TEXT)]
        return [row | {"isSidechain": True} for row in rows]

    write(folder, "a", [*TURN[:4], *side("x"), *TURN[4:]])
    write(folder, "a/subagents/agent-1", side("y"), days=0.5)
    folder.expect("claude-code", turns=1, tool_calls=4, total_tokens=700, p50_latency_ms=11000)


def test_a_command_is_given_as_the_user_typed_it(folder):
    logged = "<command-message>fix</command-message>\n<command-name>/fix</command-name>\n"
    skill = user("Base directory for this skill", isSynthetic=True)
    write(
        folder, "a", [user(f"{logged}<command-args>a.py</command-args>"), skill, reply("m", TEXT)]
    )
    [turn] = [turn for turn in folder.turns("claude-code") if turn.time]
    assert (turn.prompt, turn.skills) == ("/fix a.py", ["fix"])


@pytest.mark.parametrize(
    "row",
    [
        user("<command-name>/clear</command-name>"),
        user("<local-command-stdout>ok</local-command-stdout>"),
        user("This session is being continued", isCompactSummary=True),
        made_up("No response requested."),
        {"type": "system", "subtype": "compact_boundary", "content": "Compacted"},
        {"type": "progress", "data": {"message": reply("m9", use("t9"))}},
        {"type": "file-history-snapshot", "timestamp": None, "snapshot": {}},
        {"type": "of-a-later-release", "message": "text"},
    ],
)
def test_rows_that_are_no_conversation(folder, row):
    write(folder, "a", [row, *TURN, row])
    folder.expect("claude-code", **ONE_TURN)


def test_work_after_the_answer_is_no_turn_and_no_wait(folder):
    write(folder, "a", [*TURN, user("<task-notification>done"), reply("m4", TEXT)])
    folder.expect("claude-code", turns=1, p50_latency_ms=7000, model_messages=4)


def test_an_interrupted_turn_has_no_latency(folder):
    stop = user([{"type": "text", "text": "[Request interrupted by user]"}])
    write(folder, "a", [user("Go"), reply("m1", TEXT), stop])
    folder.expect("claude-code", turns=1, p50_latency_ms=None)


def test_api_errors_and_retries(folder):
    retry = {"type": "system", "subtype": "api_error", "error": {"status": 529}}
    gave_up = made_up("API Error: Request timed out.", isApiErrorMessage=True)
    for name in "ab":
        write(folder, name, [*TURN, user("More"), retry, retry, gave_up])
    folder.expect("claude-code", turns=2, provider_errors=3, timeouts=1, latency_samples=1)
    assert "big (outage: 2)" in folder.said


@pytest.mark.parametrize("cwd", ["/tmp/smartness-eval-x1", r"C:\Temp\smartness-eval-x1"])
def test_the_evaluations_own_sessions_are_left_out(folder, cwd):
    write(folder, "a", TURN, cwd="/home/me/smartness-eval")
    write(folder, "b", [user("Task"), reply("ours", TEXT)], cwd=cwd)
    folder.expect("claude-code", **ONE_TURN)


@pytest.mark.parametrize("days", [8, -1])
def test_outside_the_window_nothing_is_known(folder, days):
    write(folder, "a", TURN, days=days)
    assert folder.read("claude-code").evidence == {}


def test_the_running_cost_counts_once_and_only_within_the_window(folder):
    def cost(session, total, began, days=0.0):
        start = datetime.fromisoformat(folder.at(began)).timestamp() * 1000
        times = {"startTime": start, "totalDuration": days * 86_400_000, "timestamp": None}
        return {"type": "cost-state", "sessionId": session, "totalCostUSD": total, **times}

    write(folder, "a", [*TURN, cost("a", 1, 1), cost("a", 3, 1)])
    write(folder, "b", [cost("a", 3, 1), cost("old", 50, 9), cost("old", 50.5, 9, days=8)])
    folder.expect("claude-code", cost_usd=3.5)


@pytest.mark.parametrize(
    ("commands", "failures", "codes"),
    [
        (["grep -rn 'a|b' .", "cd src && rg beta", "ls | grep gamma 2>&1"], 0, []),
        (["./a.sh", "./b.sh", "grep x y && ./c.sh"], 3, ["tool_failures"]),
        (["./a.sh"] * 3, 3, ["tool_failures", "repeated_error"]),
    ],
)
def test_an_exit_code_alone_is_judged_by_its_command(folder, commands, failures, codes):
    rows = [user("Go")]
    for id, line in zip("abc", commands, strict=True):
        exited = {"type": "tool_result", "tool_use_id": id, "content": "Exit code 1"}
        call = use(id) | {"input": {"command": line}}
        rows += [reply(id, call), user([exited | {"is_error": True}])]
    write(folder, "a", rows)
    folder.expect("claude-code", tool_calls=3, tool_failures=failures)
    assert folder.codes == codes


def test_turns_have_their_transcripts_and_stable_ids(folder):
    skill = use("s", "Skill") | {"input": {"skill": "pdf"}}
    rows = [*TURN, user("And?"), reply("m4", skill), result("s"), reply("m5", TEXT)]
    write(folder, "a", rows)
    first, second = folder.turns("claude-code")
    roles = [message.role for message in first.transcript.messages]
    assert roles == ["user", "assistant", "tool", "assistant", "tool", "assistant"]
    assert (first.failed_results, first.follow_up, first.usage.output_tokens) == ([2], "And?", 15)
    assert (second.transcript.given, second.skills) == (6, ["pdf"])
    write(folder, "0-resumed", rows)
    assert [turn.id for turn in folder.turns("claude-code")] == [first.id, second.id]


def test_a_reading_without_text_keeps_none(folder):
    write(folder, "a", TURN)
    turns = folder.turns("claude-code", with_text=False)
    assert len(turns) == 1
    assert "private" not in repr(turns).lower()
