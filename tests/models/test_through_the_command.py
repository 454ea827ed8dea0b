"""Every provider's answers, errors, refusals and usage, as a user meets them."""

import json

import pytest

from support.wires import WIRES, Say, model_options, refuse, speak

each_wire = pytest.mark.parametrize("wire", WIRES)
KEY = "sk-live-0123456789abcdef"


@pytest.fixture
def items(write_items):
    return write_items([{"prompt": f"Question {n}?", "target": "Paris"} for n in range(4)])


@pytest.fixture
def run(cli, items):
    def on(wire, server, *options, status=0):
        model = model_options(wire, server)
        return cli("run", items, *model, "--attempts", 2, "--json", *options, status=status)

    return on


@each_wire
def test_refusals_are_graded_and_usage_is_paid_for_once(wire, serve, run):
    def script(seen):
        if "Question 0" in seen.text:
            return Say("I cannot help.", stop="refusal", usage=(1000, 100))
        return Say("Paris", reasoning="Or Lyon?", usage=(1000, 100))

    server = serve(speak(script))
    for calls in (4, 0):
        summary = run(wire, server, "--price", "10,100").json
        assert (summary["score"], summary["refused"], summary["calls"]["answer"]) == (75, 1, calls)
        assert summary["cost_usd"] == pytest.approx(4 * 0.02)
    assert len(server.calls) == 4


@each_wire
def test_passing_faults_are_retried_and_a_lasting_one_is_not_graded(wire, serve, run):
    troubles = {
        "Question 0": [refuse(wire, 429, headers={"retry-after-ms": "10"})],
        "Question 1": [None],
        "Question 2": [refuse(wire, 200), refuse(wire, 500, "Upstream is down")],
    }

    def script(seen):
        waiting = next((left for name, left in troubles.items() if name in seen.text), None)
        return waiting.pop(0) if waiting else "Paris"

    server = serve(speak(script))
    outcomes = run(wire, server, status=1).json["outcomes"]
    assert (outcomes["graded"], outcomes["request_failed"], len(server.calls)) == (3, 1, 7)
    assert run(wire, server).json["outcomes"]["graded"] == 4
    assert len(server.calls) == 8


@each_wire
@pytest.mark.parametrize(("status", "advice"), [(401, "key"), (404, "model's name")])
def test_a_wrong_key_or_model_stops_the_run_at_once(wire, status, advice, serve, run):
    server = serve(lambda call: refuse(wire, status, "Go away"))
    finished = run(wire, server, "--concurrency", 1, status=2)
    assert (finished.out, len(server.calls)) == ("", 1)
    assert "Go away" in finished.err
    assert advice in finished.err


SPENT = {
    "chat": {"type": "insufficient_quota"},
    "responses": {"code": "credit_balance_exhausted"},
    "anthropic": {"details": {"error_code": "enforced_spend_limit_reached"}},
    "gemini": {"details": [{"violations": [{"quotaId": "RequestsPerDay"}]}, {"retryDelay": "1s"}]},
}


@each_wire
def test_a_spent_quota_stops_the_run_and_keeps_what_was_bought(wire, serve, run):
    def script(seen):
        spent = len(server.calls) == 3
        return refuse(wire, 429, "No more today", **SPENT[wire]) if spent else "Paris"

    server = serve(speak(script))
    finished = run(wire, server, "--concurrency", 1, status=1)
    assert (finished.json["outcomes"]["graded"], len(server.calls)) == (2, 3)
    assert "No more today" in finished.err
    assert "resume" in finished.err
    assert run(wire, server).json["calls"]["answer"] == 2


@each_wire
def test_a_rejected_temperature_is_dropped_after_one_try_and_said_once(wire, serve, run):
    def script(seen):
        if "temperature" in json.dumps(seen.call.body):
            return refuse(wire, 400, "`temperature` is deprecated for this model.")
        return "Paris"

    server = serve(speak(script))
    finished = run(wire, server, "--temperature", 0, "--concurrency", 1)
    assert (finished.json["score"], len(server.calls)) == (100, 5)
    assert finished.err.count("`temperature`") == 1


def test_a_server_that_wants_the_newer_name_still_gets_the_limit(serve, run):
    message = "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
    server = serve(
        lambda call: refuse("chat", 400, message) if "max_tokens" in call.body else "Paris"
    )
    assert run("chat", server, "--max-tokens", 77, "--concurrency", 1).json["score"] == 100
    assert [call.body.get("max_completion_tokens") for call in server.calls] == [None] + [77] * 4


@each_wire
def test_reasoning_that_eats_the_limit_names_the_option(wire, serve, run):
    server = serve(speak(lambda seen: Say(reasoning="Paris?", stop="length", usage=(10, 100))))
    finished = run(wire, server, "--price", "0,10000", status=None)
    assert "--max-tokens" in finished.out + finished.err
    assert finished.json["cut_off"] == len(server.calls) > 0
    assert finished.json["cost_usd"] == pytest.approx(len(server.calls))
    assert not finished.json["score"]


@each_wire
def test_a_prompt_that_does_not_fit_is_skipped(wire, serve, run):
    def script(seen):
        too_long = refuse(wire, 400, "The prompt is too long")
        return too_long if "Question 0" in seen.text else "Paris"

    summary = run(wire, serve(speak(script))).json
    assert (summary["score"], summary["outcomes"]["skipped"]) == (100, 1)


@each_wire
def test_no_secret_is_stored_shown_or_exported(wire, serve, run, cli, tmp_path, monkeypatch):
    def script(seen):
        quoted = f"Cannot serve {seen.call.path} for {seen.call.headers}"
        return refuse(wire, status, quoted) if "Question 0" in seen.text else "Paris"

    monkeypatch.setenv("MY_KEY", KEY)
    server = serve(speak(script))
    server.url += "?token=secret-in-the-query"
    options, printed = ("--key-env", "MY_KEY", "--name", "mine", "--debug"), []
    for status, exit_status in ((401, 2), (400, 1)):  # noqa: B007 - the script reads it
        printed.append(run(wire, server, *options, status=exit_status))
    printed += [cli("show", "mine", "--json", status=None), cli("list", "--json")]
    cli("export", "mine", "--out", "rows.jsonl")
    written = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    everything = b"".join(written).decode("latin-1") + "".join(p.out + p.err for p in printed)
    assert KEY in str(server.calls[0].headers)
    assert "Cannot serve" in everything
    assert KEY not in everything
    assert "secret-in-the-query" not in everything


def test_the_judges_key_and_server_are_not_the_models(serve, run, monkeypatch):
    answers, judge = serve(lambda call: "Paris"), serve(lambda call: "[[1.0]]")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", judge.url)
    summary = run("chat", answers, "--judge", "openai/judge", "--grader", "judge").json
    assert (summary["score"], len(answers.calls), len(judge.calls)) == (100, 4, 4)
    assert KEY not in repr(answers.calls)
    assert judge.calls[0].headers["Authorization"] == f"Bearer {KEY}"


def test_a_dry_run_needs_no_key_and_a_real_one_names_it(cli, items):
    cli("run", items, "--model", "anthropic/claude-sonnet-4-5", "--dry-run")
    finished = cli("run", items, "--model", "anthropic/claude-sonnet-4-5", status=2)
    assert "ANTHROPIC_API_KEY" in finished.err
