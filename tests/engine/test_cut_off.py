from support.server import chat_reply
from support.sums import judged_by, number_asked, on, solve, sums

USAGE = {"prompt_tokens": 10, "completion_tokens": 64}


def out_of_tokens():
    return chat_reply(None, "length", reasoning_content="Let me see", usage=USAGE)


def limit(call):
    return call.body.get("max_tokens") or call.body["max_completion_tokens"]


def test_reasoning_is_kept_but_not_graded(cli, serve, write_items):
    items = write_items([{"prompt": "Which?", "options": ["x", "y"], "target": "B"}])
    server = serve(lambda call: "<think>Answer: A? No.</think>Answer: B")
    assert cli("run", items, *on(server), "--json").json["score"] == 100


def test_reasoning_that_never_ends_is_no_answer(cli, serve, write_items):
    items = write_items([{"prompt": "Which?", "options": ["x", "y"], "target": "A"}])
    server = serve(lambda call: "A" if limit(call) > 5000 else "<think>Answer: A")
    summary = cli("run", items, *on(server), "--json").json
    assert (summary["score"], summary["cut_off"]) == (0, 1)
    assert cli("run", items, *on(server), "--max-tokens", 9000, "--json").json["score"] == 100


def test_one_starved_reply_is_graded_flagged_and_counted(cli, serve, write_items):
    done = cli("run", write_items(sums(1)), *on(serve(lambda call: out_of_tokens())), "--json")
    assert (done.json["score"], done.json["cut_off"]) == (0, 1)
    assert done.json["usage"]["answer"]["output_tokens"] == 64
    assert "--max-tokens" in done.err


def test_many_starved_replies_stop_the_run_and_a_higher_limit_keeps_the_rest(
    cli, serve, write_items
):
    def script(call):
        return out_of_tokens() if limit(call) < 500 and number_asked(call) % 2 else solve(call)

    server = serve(script)
    command = ("run", write_items(sums(300)), *on(server), "--name", "a", "--json")
    stopped = cli(*command, "--max-tokens", 64, status=1)
    bought = len(server.calls)
    assert "--max-tokens" in stopped.err and bought < 100

    cli(*command, "--max-tokens", 64, status=1)
    assert len(server.calls) == bought

    summary = cli(*command, "--max-tokens", 500).json
    assert (summary["score"], summary["cut_off"]) == (100, 0)
    assert len(server.calls) == 300 + stopped.json["cut_off"]


def test_starved_replies_can_be_accepted(cli, serve, write_items):
    server = serve(lambda call: out_of_tokens())
    summary = cli("run", write_items(sums(30)), *on(server), "--allow-cut-off", "--json").json
    assert (summary["score"], summary["cut_off"], summary["partial"]) == (0, 30, False)


def test_answers_that_merely_run_long_do_not_stop_the_run(cli, serve, write_items):
    server = serve(lambda call: chat_reply(f"{solve(call)}. And furthermore", "length"))
    summary = cli("run", write_items(sums(30)), *on(server), "--json").json
    assert (summary["outcomes"]["graded"], summary["cut_off"]) == (30, 30)


def test_a_starved_judge_stops_the_run_and_a_draft_is_no_verdict(cli, serve, write_items):
    judge = serve(
        lambda call: "[[1]]" if limit(call) > 5000 else chat_reply("Maybe [[0]] but", "length")
    )
    command = ("run", write_items(sums(200)), *on(serve(solve)), *judged_by(judge))
    stopped = cli(*command, "--grader", "judge", "--json", status=1)
    assert "--judge-max-tokens" in stopped.err
    assert stopped.json["score"] is None and len(judge.calls) < 100

    summary = cli(*command, "--grader", "judge", "--judge-max-tokens", 9000, "--json").json
    assert (summary["score"], summary["grading"]) == (100, 1)


def test_a_refusal_is_graded_and_flagged(cli, serve, write_items):
    server = serve(lambda call: chat_reply(None, refusal="I will not."))
    summary = cli("run", write_items(sums(2)), *on(server), "--json").json
    assert (summary["score"], summary["refused"], summary["outcomes"]["graded"]) == (0, 2, 2)
