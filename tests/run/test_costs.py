import pytest

PRICED = "agent: {prices: {input: 1000, output: 5000}}"  # a call costs two cents


def test_a_dry_run_calls_nothing_and_learns_from_earlier_runs(project, chat_server):
    server = chat_server()
    unknown = project.run(*project.sums(10), *server.options, "--dry-run").json
    assert (unknown["calls"], unknown["input_tokens"], unknown["cost_usd"]) == (10, None, None)
    assert (server.calls, project.results.exists()) == ([], False)
    project.run(*project.sums(10), *server.options)
    project.write("smartness-eval.yaml", PRICED)
    known = project.run(*project.sums(30), *server.options, "--dry-run").json
    assert (known["calls"], known["input_tokens"], known["cost_usd"]) == (30, 300, 0.6)
    assert (
        "$0.6000"
        in project.run(*project.sums(30), *server.options, "--dry-run", "--format", "terminal").out
    )
    assert len(server.calls) == 10


def test_max_cost_stops_a_run_that_can_be_resumed(project, chat_server):
    project.write("smartness-eval.yaml", PRICED)
    server = chat_server()
    command = [*project.sums(10), *server.options, "--concurrency", 1]
    assert (project.run(*command, "--max-cost", 0.05).code, len(server.calls)) == (3, 3)
    done = project.run(*command, "--resume")
    assert (done.code, len(server.calls)) == (0, 10)
    assert done.json["usage"]["cost_usd"] == pytest.approx(0.2)


def test_max_cost_without_a_price_is_bad_usage(project, chat_server):
    server = chat_server()
    done = project.run(*project.sums(2), *server.options, "--max-cost", 1)
    assert (done.code, server.calls, "agent.prices" in done.err) == (2, [], True)


def test_a_part_of_the_cost_is_not_shown_as_the_total(project, chat_server):
    def answer(call):
        usage = {"prompt_tokens": 1, "completion_tokens": 1} | (
            {"cost": 0.5} if call.sum == "7" else {}
        )
        return 200, {"choices": [{"message": {"content": call.sum}}], "usage": usage}

    run = project.run(*project.sums(2), *chat_server(answer).options).json
    assert (run["usage"].get("cost_usd"), run["partial_cost_usd"]) == (None, 0.5)
    assert "at least" in project.run("show", "--format", "markdown").out


@pytest.mark.parametrize(
    "elsewhere", [["--agent", "openai:m", "--base-url", "{}"], ["--agent", "{}/chat/completions"]]
)
def test_saved_headers_do_not_follow_the_options_to_another_host(project, chat_server, elsewhere):
    first, other = chat_server(), chat_server()
    own = {
        "spec": elsewhere[1].format(first.url),
        "base_url": first.url,
        "headers": {"api-key": "k"},
    }
    project.write("smartness-eval.yaml", {"agent": own})
    other.answer = lambda call: "7"
    project.run(*project.sums(1), *(word.format(other.url) for word in elsewhere))
    assert other.calls
    assert all("api-key" not in call.headers for call in other.calls)
