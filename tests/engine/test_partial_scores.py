"""A run that is not whole must not look better than the model is."""

import pytest

from support.server import chat_reply, error_reply
from support.sums import judged_by, number_asked, on, solve, sums

USAGE = {"prompt_tokens": 100, "completion_tokens": 5}


@pytest.fixture
def half_doubtful(serve, write_items):
    """A command whose true score is 50, where rules are sure of the right answers only."""
    items = write_items([{"prompt": f"City {n}?", "target": "Paris"} for n in range(400)])
    model = serve(lambda call: "Lyon" if int(call.text.split("?")[0][-1]) % 2 else "Paris")
    return ("run", items, *on(model), "--name", "a", "--json")


@pytest.mark.parametrize("stop", ["budget", "quota"])
def test_a_stop_does_not_leave_only_the_sure_rows(cli, serve, half_doubtful, stop):
    def script(call):
        if stop == "quota" and len(judge.calls) > 30:
            return error_reply(429, type="insufficient_quota")
        return chat_reply("[[0]]", usage=USAGE)

    judge = serve(script)
    prices = ("--price", "0.1,0.1", "--judge-price", "100,0", "--budget", 0.4)
    options = (*judged_by(judge), *(prices if stop == "budget" else ()))
    summary = cli(*half_doubtful, *options, status=1).json
    assert summary["outcomes"]["graded"] > 30
    assert summary["interval"][0] < 50 < summary["interval"][1]
    assert cli("show", "a", "--json").json["score"] == summary["score"]


def test_a_judge_that_is_never_readable_is_stopped_and_the_tilt_is_named(cli, serve, half_doubtful):
    judge = serve(lambda call: "Looks right to me.")
    stopped = cli(*half_doubtful, *judged_by(judge), status=1)
    assert len(judge.calls) < 200 * 5 and "Looks right to me." in stopped.err
    assert "may be too high" in stopped.err


def test_a_grading_that_gets_no_verdict_does_not_hide_the_last_one(cli, serve, half_doubtful):
    cli(*half_doubtful, "--limit", 10)
    before = cli("show", "a", "--json").json["score"]
    judge = serve(lambda call: error_reply(429, type="insufficient_quota"))
    cli("grade", "a", *judged_by(judge), "--grader", "judge", status=1)
    assert cli("show", "a", "--json").json["score"] == before


@pytest.mark.parametrize(
    "fault",
    [
        lambda: error_reply(400, "Too long", code="context_length_exceeded"),
        lambda: error_reply(401),
    ],
)
def test_cut_off_answers_stand_until_better_ones_arrive(cli, serve, write_items, fault):
    def script(call):
        if max(call.body.get(name, 0) for name in ("max_tokens", "max_completion_tokens")) > 5000:
            return fault()
        return chat_reply("Well,", "length") if number_asked(call) % 2 else solve(call)

    server = serve(script)
    command = ("run", write_items(sums(20)), *on(server), "--name", "a", "--json")
    assert cli(*command).json["score"] == 50
    assert cli(*command, "--max-tokens", 9000, status=None).status != 0
    assert cli("show", "a", "--json").json["score"] == 50
    assert cli(*command).json["score"] == 50


def test_a_refused_extension_leaves_the_run_usable(cli, serve, write_items):
    server = serve(solve)
    command = ("run", write_items(sums(50)), *on(server), "--name", "a", "--json")
    cli(*command, "--limit", 20)
    cli(*command, "--budget", 1, status=2)
    assert cli("show", "a", "--json").json["rows"] == 20
    server.script = lambda call: error_reply(401)
    cli(*command, status=2)
    assert cli(*command, "--limit", 20).json["partial"] is False


def test_a_sample_that_leans_on_tiny_groups_says_so(cli, serve, write_items):
    rows = [{**row, "source": f"tiny {n}" if n < 20 else "big"} for n, row in enumerate(sums(1000))]
    server = serve(lambda call: "7" if number_asked(call) < 20 else solve(call))
    done = cli("run", write_items(rows), *on(server), "--limit", 100, "--json")
    assert done.json["score"] >= 90
    assert "Weighted as in the whole suite" in done.err
